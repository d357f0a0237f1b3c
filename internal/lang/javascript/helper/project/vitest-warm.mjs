// Keeps a worker of Vitest's alive, to run any of the test files again and again.
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { isOwn } from "./files.js";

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

  /** Forgets modules with their code. @param {(id: string) => boolean} chosen */
  function drop(chosen) {
    // Vitest 4 has the second in place of the first.
    const { moduleCache, evaluatedModules } = workerState;
    for (const id of moduleCache?.keys() ?? []) if (chosen(id)) moduleCache.delete(id);
    for (const [id, module] of evaluatedModules?.idToModuleMap ?? []) if (chosen(id)) evaluatedModules.invalidateModule(module);
  }

  /** @param {string} file */
  async function run(file) {
    vi.useRealTimers().restoreAllMocks().unstubAllGlobals().unstubAllEnvs().resetModules().resetConfig();
    loader.mocker.reset();
    drop((id) => id.startsWith("mock:"));
    workerState.filepath = file;
    await startTests([file], runner);
  }

  const realm = { global: globalThis, pinned: new Set(), run };
  await serve({
    open: async () => realm,
    refresh() {
      drop((id) => isOwn(record.root, id));
      // Output is the only message that reaches a reporter as it is.
      return workerState.rpc.onUserConsoleLog({ type: "stdout", content: "darn: refresh", time: 0, size: 0 });
    },
  });
}
