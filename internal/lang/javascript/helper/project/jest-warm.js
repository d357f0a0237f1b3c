// Keeps Jest alive. A test file keeps its environment and its libraries from run
// to run; Jest's own framework then loads the project's modules anew, and runs it.
"use strict";

const { join } = require("node:path");
const { isOwn } = require("./files.js");
const record = require("./record.js");
const serve = require("./serve.js");

/** @typedef {import("./serve.js").Realm & {close: () => void}} Realm */

// An environment with its libraries takes tens of megabytes.
const MAX_OPEN = 12;

/** By file, the one that was used longest ago first. @type {Map<string, Realm>} */
const realms = new Map();
/** @type {(realm: Realm) => void} */
let opened;
/** @type {Set<string>} */
let edited = new Set();
const takenOver = new WeakSet();
/** The modules that were loading when a hook was added. @type {Set<string>} */
const addHooks = new Set();

/** @param {any} TestRunner */
function takeOver(TestRunner) {
  if (takenOver.has(TestRunner)) return;
  takenOver.add(TestRunner);
  const { runTests } = TestRunner.prototype;
  TestRunner.prototype.runTests = function (/** @type {{path: string}[]} */ tests, /** @type {any[]} */ ...rest) {
    rest.push({ ...rest.pop(), serial: true });
    const start = (/** @type {string} */ file) =>
      new Promise((resolve) => {
        opened = resolve;
        const own = tests.filter((test) => test.path === file).slice(0, 1);
        runTests.call(this, own, ...rest).finally(() => resolve(undefined));
      });
    return serve({
      // Jest looks at a file's time whenever it loads it.
      refresh: (files) => (edited = new Set(files)),
      async open(file) {
        const realm = realms.get(file) ?? (await start(file));
        realms.delete(file);
        if (realm) realms.set(file, realm);
        if (realms.size > MAX_OPEN) {
          const [[oldest, { close }]] = realms;
          realms.delete(oldest);
          close();
          await new Promise((resolve) => setImmediate(resolve));
        }
        return realm;
      },
    });
  };
}

/**
 * Finds the runtime's private tables, which moved during Jest 30. Resetting the modules may replace them.
 * @param {any} runtime
 */
function tablesOf(runtime) {
  const { registries, mockState = {} } = runtime;
  const modules = registries?.moduleRegistry ?? runtime._moduleRegistry;
  if (!modules) throw new Error("darn does not know where this version of Jest keeps its modules");
  const mocks = registries
    ? ["explicitCjsMock", "explicitEsmMock", "cjsFactories", "esmFactories", "virtualCjsMocks"].map((name) => mockState[name])
    : [runtime._explicitShouldMock, runtime._explicitShouldMockModule, runtime._mockFactories, runtime._virtualMocks];
  return { modules, mocks, internal: registries?.internalModuleRegistry ?? runtime._internalModuleRegistry };
}

// In old versions the tables are plain objects.
const entriesOf = (/** @type {any} */ table) => (table instanceof Map ? [...table] : Object.entries(table ?? {}));

/**
 * @param {any} table
 * @param {[string, unknown][]} entries
 */
function refill(table, entries) {
  if (table instanceof Map) {
    table.clear();
    for (const [key, value] of entries) table.set(key, value);
  } else if (table) {
    for (const key of Object.keys(table)) delete table[key];
    Object.assign(table, Object.fromEntries(entries));
  }
}

/**
 * Keeps edited files out of Jest's cache on disk, which outlives the run.
 * @param {any} transformer
 */
function spareCache(transformer) {
  const cachePath = transformer?._getFileCachePath;
  if (!cachePath) return;
  transformer._getFileCachePath = function (/** @type {string} */ file, /** @type {unknown[]} */ ...rest) {
    const path = cachePath.call(this, file, ...rest);
    return edited.has(file) ? join(record.pipes, path.slice(path.lastIndexOf("/"))) : path;
  };
}

/**
 * jest-circus keeps its tests and its listeners in modules.
 * @param {any} runtime
 * @param {any} global
 */
function resetCircus(runtime, global) {
  const internal = entriesOf(tablesOf(runtime).internal);
  const state = internal.find(([file]) => file.endsWith("/jest-circus/build/state.js"))?.[1].exports;
  if (state?.resetState) {
    state.resetState();
    state.addEventHandler = () => {};
    return;
  }
  refill(tablesOf(runtime).internal, internal.filter(([file]) => !file.includes("/jest-circus/build/")));
  for (const key of Object.getOwnPropertySymbols(global)) {
    if (/^(EVENT_HANDLERS|JEST_STATE_SYMBOL)$/.test(key.description ?? "")) delete global[key];
  }
}

/**
 * A library that adds a hook as it loads, as Testing Library does to clean up, must load in every run.
 * @param {any} runtime
 */
function noteHook(runtime) {
  for (const [file, module] of entriesOf(tablesOf(runtime).modules)) if (module.loaded === false) addHooks.add(file);
}

/**
 * Takes the place of Jest's run of a file, and fails when the file is closed.
 * @param {any} environment
 * @param {any} runtime
 * @param {() => Promise<unknown>} runFile
 */
function keep(environment, runtime, runFile) {
  // What setupFiles has loaded and mocked must stay.
  const pinned = new Set(entriesOf(tablesOf(runtime).modules).map(([file]) => file));
  const mocks = tablesOf(runtime).mocks.map(entriesOf);
  spareCache(runtime._scriptTransformer ?? runtime.transformCache?.scriptTransformer);
  let used = false;

  function reset() {
    environment.fakeTimers?.useRealTimers();
    environment.fakeTimersModern?.useRealTimers();
    runtime.restoreAllMocks?.();
    const kept = entriesOf(tablesOf(runtime).modules).filter(([file]) => pinned.has(file) || !(isOwn(record.root, file) || addHooks.has(file)));
    runtime.resetModules();
    refill(tablesOf(runtime).modules, kept);
    refill(runtime._cacheFS, []);
    tablesOf(runtime).mocks.forEach((table, i) => refill(table, mocks[i]));
    resetCircus(runtime, environment.global);
    // Jest 30 refuses to load modules once the tests are over.
    runtime.enterTestCode?.();
  }

  async function run() {
    if (used) reset();
    used = true;
    await runFile().catch(() => {});
  }

  return new Promise((_, reject) => opened({ global: environment.global, pinned, run, close: () => reject(new Error("closed")) }));
}

module.exports = { keep, noteHook, takeOver };
