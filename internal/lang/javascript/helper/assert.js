// Loaded before a harness: console.assert only prints, and must fail the run.
'use strict';

const fs = require('node:fs');
const { format } = require('node:util');

/** @type {(condition?: unknown, ...why: unknown[]) => void} */
console.assert = (condition, ...why) => {
  if (condition) return;
  fs.writeSync(2, `${new Error(`Assertion failed ${format(...why)}`).stack}\n`);
  process.exit(1);
};
