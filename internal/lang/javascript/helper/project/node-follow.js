// Follows node:test. Its reporters hear of a test only after it has run, which
// is too late for one that hangs, so this wraps the class of tests, whose
// instances are asynchronous resources.
"use strict";

const { createHook } = require("node:async_hooks");
const record = require("./record.js");

const state = { file: "", failed: false, onEnd(/** @type {any} */ _node) {} };
const ended = new WeakSet();
/** @type {(node: any) => import("./record.js").Test | undefined} */
let named;
/** @type {any} */
let ending;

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

/**
 * Counts the subtests that ran.
 * @param {any} node
 * @returns {number}
 */
function casesIn(node) {
  return node.subtests.reduce((/** @type {number} */ sum, /** @type {any} */ inner) => sum + (inner.skipped ? 0 : 1 + casesIn(inner)), 0);
}

/** Reports the test that is ending, if there is one. */
function settle() {
  const node = ending;
  const test = node && named(node);
  ending = undefined;
  if (!test || ended.has(test)) return;
  ended.add(test);
  state.failed ||= !node.passed && !node.isTodo;
  test.cases = casesIn(node);
  if (node.isTodo || (node.skipped && node.passed)) record.skip(test);
  else if (node.passed) record.pass(test);
  else record.fail(test, cause(node));
}

/** @param {any} prototype */
function wrap(prototype) {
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
    if (this.constructor.name === "Suite" && !this.passed && !state.failed) {
      state.failed = true;
      record.broken(state.file, cause(this));
    }
    state.onEnd(this);
    return result;
  };
}

/** @param {typeof named} namer returns nothing for what is no test of its own */
module.exports = function follow(namer) {
  named = namer;
  const finder = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      finder.disable();
      wrap(Object.getPrototypeOf(resource));
    },
  }).enable();
  return state;
};
