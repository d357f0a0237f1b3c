// Follows node:test in the process of one test file. Its reporters hear of a
// test only after it has run, which is too late for one that hangs, so this
// wraps the class of tests, whose instances are asynchronous resources.
"use strict";

const { createHook } = require("node:async_hooks");
const record = require("./record.js");

const file = process.argv[1];
if (!record.wantsFile(file)) process.exit(0);
record.load(file);

/** @type {Map<object, import("./record.js").Test>} */
const tests = new Map();
const ended = new Set();
let failed = false;
/** @type {any} */
let uncaught;
/** @type {any} */
let ending;

/**
 * Returns nothing for suites, hooks and the subtests that a test starts.
 * @param {any} node
 */
function named(node) {
  if (tests.has(node) || node.constructor.name !== "Test" || !node.parent) return tests.get(node);
  const titles = [node.name];
  for (let outer = node.parent; outer.parent; outer = outer.parent) {
    if (outer.constructor.name !== "Suite") return undefined;
    titles.unshift(outer.name);
  }
  tests.set(node, record.declare(file, titles));
  return tests.get(node);
}

/**
 * @param {any} node
 * @returns {unknown}
 */
function cause(node) {
  const kind = node.error?.failureType;
  const subtest = kind === "subtestsFailed" && node.subtests.find((/** @type {any} */ inner) => !inner.passed && !inner.isTodo);
  if (subtest) return cause(subtest);
  if (kind === "cancelledByParent" && node.parent?.error) return cause(node.parent);
  return node.error?.cause ?? node.error;
}

/** Reports the test that is ending, if there is one. */
function settle() {
  const node = ending;
  const test = node && named(node);
  ending = undefined;
  if (!test || ended.has(test)) return;
  ended.add(test);
  failed ||= !node.passed && !node.isTodo;
  if (node.isTodo || (node.skipped && node.passed)) record.skip(test);
  else if (node.passed) record.pass(test);
  else record.fail(test, cause(node));
}

/** @param {any} prototype */
function follow(prototype) {
  const { run, postRun } = prototype;
  prototype.run = function (/** @type {unknown[]} */ ...args) {
    const test = named(this);
    if (test) {
      // postRun decides a test's outcome, and starts the next before it returns.
      settle();
      if (record.wants(test)) record.begin(test);
      else Object.assign(this, { fn() {}, skipped: true, expectedAssertions: null, plan: null });
    }
    return run.apply(this, args);
  };
  prototype.postRun = function (/** @type {unknown[]} */ ...args) {
    if (named(this)) {
      settle();
      ending = this;
    }
    const result = postRun.apply(this, args);
    if (ending === this) settle();
    if (this.constructor.name === "Suite" && !this.passed && !failed) {
      failed = true;
      record.broken(file, cause(this));
    }
    return result;
  };
}

const finder = createHook({
  init(_id, type, _trigger, resource) {
    if (type !== "Test") return;
    finder.disable();
    follow(Object.getPrototypeOf(resource));
  },
}).enable();

process.on("uncaughtExceptionMonitor", (error) => {
  uncaught ??= error;
});

process.on("exit", (code) => {
  // A file that declares no test is one, and passes by its exit status.
  if (tests.size === 0 && code === 0 && !uncaught) record.pass(record.declare(file, []));
  else if (tests.size === 0 && uncaught?.name === "AssertionError") record.fail(record.declare(file, []), uncaught);
  // Node.js prints where a module's syntax is wrong, and keeps it out of the error.
  else if (uncaught && !failed) record.broken(file, uncaught, uncaught.name === "SyntaxError");
});
