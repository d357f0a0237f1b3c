// The main script of a process that runs files of node:test again and again. A
// run hands the wanted tests to the real runner, as one suite.
"use strict";

/** @type {any} */
const real = require("node:test");
const modules = require("./modules.js");
const { darnCollect } = require("./node-declare.js");
const follow = require("./node-follow.js");
const record = require("./record.js");
const serve = require("./serve.js");

/** @typedef {{kind: string, name: string, options: any, fn: any, children?: Declared[]}} Declared */

const SUITE = "a run of darn's";

/** Each test is known by its function. @type {WeakMap<object, import("./record.js").Test>} */
const tests = new WeakMap();
const state = follow((node) => tests.get(node.fn));

/**
 * Returns the calls that declare the wanted tests with their hooks, or none.
 * @param {Declared[]} declared
 * @param {string[]} titles
 * @returns {(() => unknown)[]}
 */
function select(declared, titles) {
  const calls = [];
  let wanted = false;
  for (const { kind, name, options, fn, children } of declared) {
    if (children) {
      const inner = select(children, [...titles, name]);
      if (inner.length === 0) continue;
      calls.push(() => real.describe(name, options, () => inner.forEach((call) => call())));
      wanted = true;
    } else if (kind === "test") {
      const test = record.declare(state.file, [...titles, name]);
      if (!record.wants(test) || options.skip) continue;
      // Several tests may share one function.
      const own = new Proxy(fn ?? (() => {}), {});
      tests.set(own, test);
      calls.push(() => real.test(name, options, own));
      wanted = true;
    } else {
      calls.push(() => real[kind](fn, options));
    }
  }
  return wanted ? calls : [];
}

/** @param {string} file */
async function run(file) {
  Object.assign(state, { file, failed: false });
  process.argv[1] = file;
  record.load(file);
  modules.forget();
  try {
    const declared = await darnCollect(() => modules.loadFile(file));
    // A file that declares no test is one.
    if (declared.length === 0) record.pass(record.declare(file, []));
    const calls = select(declared, []);
    if (calls.length === 0) return;
    await new Promise((resolve) => {
      state.onEnd = (node) => node.name === SUITE && resolve(undefined);
      real.describe(SUITE, () => calls.forEach((call) => call()));
    });
  } catch (error) {
    const whole = record.declare(file, []);
    if (/** @type {any} */ (error)?.name === "AssertionError" && record.wants(whole)) record.fail(whole, error);
    else record.broken(file, error);
  } finally {
    real.mock?.reset();
  }
}

serve(modules.runner(run, { standIns: { "node:test": require.resolve("./node-declare.js") } }));
