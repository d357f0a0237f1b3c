// Stands in for node:test while a file loads, and only notes what it declares.
// The real module would start each test at once, and keep the file's hooks for good.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
/** @type {any} */
const real = require("node:test");

/** @typedef {{kind: string, name: string, options: object, fn: any, children?: Declared[]}} Declared */

/** @type {AsyncLocalStorage<Declared[]>} */
const enclosingSuite = new AsyncLocalStorage();
/** @type {{top: Declared[], bodies: unknown[]} | undefined} */
let loading;

/**
 * @param {string} kind
 * @param {string} [flag]
 */
function declarer(kind, flag) {
  return (/** @type {any[]} */ ...args) => {
    if (!loading) return (flag ? real[kind][flag] : real[kind])(...args);
    const fn = args.find((arg) => typeof arg === "function");
    const name = (typeof args[0] === "string" && args[0]) || fn?.name || "<anonymous>";
    const options = { ...args.find((arg) => typeof arg === "object"), ...(flag && { [flag]: true }) };
    /** @type {Declared} */
    const declared = { kind, name, options, fn, children: kind === "describe" ? [] : undefined };
    (enclosingSuite.getStore() ?? loading.top).push(declared);
    const context = { name };
    if (declared.children && fn && !options.skip) loading.bodies.push(enclosingSuite.run(declared.children, () => fn.call(context, context)));
    return Promise.resolve();
  };
}

/** @param {string} kind */
function flagged(kind) {
  return Object.assign(declarer(kind), { skip: declarer(kind, "skip"), todo: declarer(kind, "todo"), only: declarer(kind, "only") });
}

/**
 * Returns what load declares.
 * @param {() => Promise<unknown>} load
 */
async function collect(load) {
  loading = { top: [], bodies: [] };
  try {
    await load();
    for (const body of loading.bodies) await body;
    return loading.top;
  } finally {
    loading = undefined;
  }
}

/** @type {any} */
const test = flagged("test");
// Node.js finds the names for an import in assignments of just this form.
module.exports = test;
module.exports.test = module.exports.it = test;
module.exports.describe = module.exports.suite = flagged("describe");
module.exports.before = declarer("before");
module.exports.after = declarer("after");
module.exports.beforeEach = declarer("beforeEach");
module.exports.afterEach = declarer("afterEach");
module.exports.mock = real.mock;
module.exports.run = real.run;
module.exports.snapshot = real.snapshot;
module.exports.assert = real.assert;
module.exports.darnCollect = collect;
