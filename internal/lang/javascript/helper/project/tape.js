// Follows tape. A subtest is a test of its own, and its parent answers only for
// its own assertions. An exception fails one test, where tape would end the process.
"use strict";

/** @type {any} */
const Module = require("node:module");
const { fileURLToPath } = require("node:url");
const { isOwn } = require("./files.js");
const record = require("./record.js");

/** @typedef {import("./record.js").Test} Test */

const tape = {
  /** Set in a process that is kept alive, to take the top-level tests. @type {((t: any, results: any) => void) | undefined} */
  collect: undefined,
};
/** Those of the tests that have started and not ended, innermost last. @type {((error: unknown) => void)[]} */
const aborts = [];

const loadModule = Module._load;
Module._load = function (/** @type {string} */ request, /** @type {any} */ parent, /** @type {unknown[]} */ ...rest) {
  const loaded = loadModule.call(this, request, parent, ...rest);
  if (request === "./lib/results" && /\/tape\/index\.js$/.test(parent?.filename)) wrap(loaded.prototype);
  if (record.pipes && request === "deep-equal" && /\/tape\/lib\/test\.js$/.test(parent?.filename)) return withoutStacks(loaded);
  return loaded;
};

/**
 * tape's comparison tells types apart by catching errors, and spends most of its time on their stacks.
 * @param {(...args: unknown[]) => unknown} compare
 */
function withoutStacks(compare) {
  return (/** @type {unknown[]} */ ...args) => {
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    try {
      return compare(...args);
    } finally {
      Error.stackTraceLimit = limit;
    }
  };
}

/** @param {any} results */
function wrap(results) {
  const { push } = results;
  if (!record.pipes) record.load("");
  results.push = function (/** @type {any} */ t) {
    const file = entryFile();
    follow(t, file, record.declare(file, [t.name]));
    if (tape.collect) tape.collect(t, this);
    else push.call(this, t);
  };
  process.on("uncaughtException", (error) => {
    if (aborts.length > 0) return aborts[aborts.length - 1](error);
    if (record.pipes) return;
    record.broken("", error);
    process.exit(1);
  });
}

/** Returns the outermost of the project's files on the stack. */
function entryFile() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { stackTraceLimit: Infinity, prepareStackTrace: (/** @type {unknown} */ _, /** @type {unknown} */ frames) => frames });
  /** @type {any} */
  const frames = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  /** @type {string[]} */
  const names = frames.map((/** @type {NodeJS.CallSite} */ frame) => frame.getFileName() ?? "");
  const files = names.map((name) => (name.startsWith("file:") ? fileURLToPath(name) : name));
  return files.reverse().find((file) => isOwn(record.root, file)) ?? "";
}

/** @param {any} result a failed assertion */
function errorOf({ name, operator, expected, actual, error }) {
  if (operator === "error" && actual instanceof Error) return actual;
  return { name: "AssertionError", message: name, stack: error?.stack, expected, actual };
}

/**
 * @param {any} t
 * @param {string} file
 * @param {Test} test
 */
function follow(t, file, test) {
  const skipped = t._skip;
  const { _cb: body, test: addSubtest } = t;
  /** @type {unknown[]} */
  const errors = [];
  /** @type {Test} */
  let subtest;
  let reported = false;
  let hasSubtests = false;

  function report() {
    if (reported) return;
    reported = true;
    if (errors.length > 0) record.fail(test, errors[0]);
    else if (skipped) record.skip(test);
    else record.pass(test);
  }

  /** @param {unknown} error */
  function fail(error) {
    // An assertion that comes late changes the result.
    if (errors.push(error) === 1 && reported) record.fail(test, error);
  }

  /** @param {unknown} error */
  function abort(error) {
    fail(error);
    if (!t.ended && !t.calledEnd) t.end();
  }

  if (!isNeeded(test)) t._skip = true;
  t._cb = body && function (/** @type {unknown[]} */ ...args) {
    try {
      return body.apply(t, args);
    } catch (error) {
      abort(error);
    }
  };
  t.test = (/** @type {unknown[]} */ ...args) => {
    const name = args.find((arg) => typeof arg === "string") || "(anonymous)";
    subtest = { ...record.declare(file, [test.id.slice(test.file.length + "::".length), String(name)]), parent: test.id };
    // Making a test costs more than running most. One is enough to end the parent, unless that counts them.
    if (hasSubtests && t._plan === undefined && !isNeeded(subtest)) return void t.assertCount++;
    hasSubtests = true;
    return addSubtest.apply(t, args);
  };
  t.on("test", (/** @type {any} */ inner) => {
    inner.once("prerun", report);
    follow(inner, file, subtest);
  });
  t.once("prerun", () => {
    aborts.push(abort);
    record.begin(test);
  });
  t.on("result", (/** @type {any} */ result) => typeof result === "object" && !result.ok && !result.todo && fail(errorOf(result)));
  t.once("end", () => {
    aborts.splice(aborts.indexOf(abort), 1);
    report();
  });
}

const isNeeded = (/** @type {Test} */ test) => record.wants(test) || record.wantsInside(test);

module.exports = tape;
