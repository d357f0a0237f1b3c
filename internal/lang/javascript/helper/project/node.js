// Runs one file of node:test, in its own process.
"use strict";

const follow = require("./node-follow.js");
const record = require("./record.js");

const file = process.argv[1];
if (!record.wantsFile(file)) process.exit(0);
record.load(file);

/** @type {Map<object, import("./record.js").Test>} */
const tests = new Map();
/** @type {any} */
let uncaught;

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

const state = follow(named);
state.file = file;

process.on("uncaughtExceptionMonitor", (error) => {
  uncaught ??= error;
});

process.on("exit", (code) => {
  // A file that declares no test is one, and passes by its exit status.
  if (tests.size === 0 && code === 0 && !uncaught) record.pass(record.declare(file, []));
  else if (tests.size === 0 && uncaught?.name === "AssertionError") record.fail(record.declare(file, []), uncaught);
  // Node.js prints where a module's syntax is wrong, and keeps it out of the error.
  else if (uncaught && !state.failed) record.broken(file, uncaught, uncaught.name === "SyntaxError");
});
