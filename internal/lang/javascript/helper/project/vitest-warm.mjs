// Keeps a worker of Vitest's alive, to run any of the test files again and again.
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
/** @type {typeof import("./record.js")} */
const record = require("./record.js");
/** @type {typeof import("./serve.js")} */
const serve = require("./serve.js");
const { startTests } = await import(process.env.DARN_VITEST_CORE ?? "");
const { vi } = await import(new URL("index.js", process.env.DARN_VITEST_RUNNERS).href);

let serving = false;

/** @param {any} first the runner that Vitest made, which reports every step to the main process */
export async function takeOver(first) {
  if (serving) return;
  serving = true;
  try {
    mkdirSync(`${record.pipes}/worker`);
  } catch {
    // Another worker serves.
    await new Promise(() => {});
  }
  const { workerState } = first;
  const loader = first.__vitest_executor ?? first.moduleRunner;
  const runner = new first.constructor(first.config);
  for (const name of Object.getOwnPropertyNames(first)) if (typeof first[name] !== "function") runner[name] = first[name];

  /** @param {string} file */
  async function run(file) {
    vi.useRealTimers().restoreAllMocks().unstubAllGlobals().unstubAllEnvs().resetModules().resetConfig();
    loader.mocker.reset();
    // Mocks outlast that: in moduleCache up to Vitest 3, and then in evaluatedModules.
    for (const id of workerState.moduleCache?.keys() ?? []) if (id.startsWith("mock:")) workerState.moduleCache.delete(id);
    const { evaluatedModules } = workerState;
    for (const [id, module] of evaluatedModules?.idToModuleMap ?? []) if (id.startsWith("mock:")) evaluatedModules.invalidateModule(module);
    workerState.filepath = file;
    await startTests([file], runner);
  }

  const realm = { global: globalThis, pinned: new Set(), run };
  await serve({
    open: async () => realm,
    // Output is the only message that reaches a reporter as it is.
    refresh: () => workerState.rpc.onUserConsoleLog({ type: "stdout", content: "darn: refresh", time: 0, size: 0 }),
  });
}
