// The main script of a process that runs tape's tests again and again.
"use strict";

const modules = require("./modules.js");
const record = require("./record.js");
const serve = require("./serve.js");
const tape = require("./tape.js");

/** @param {string} file */
async function run(file) {
  /** @type {any[]} */
  const tests = [];
  /** @type {any} */
  let results;
  tape.collect = (t, itsResults) => {
    tests.push(t);
    results = itsResults;
  };
  record.load(file);
  modules.forget();
  try {
    await modules.loadFile(file);
    for (const t of tests) {
      await new Promise((resolve) => t.once("end", resolve).run());
    }
    // This calls what the tests gave to onFinish.
    results?.emit("done");
    results?.removeAllListeners("done");
  } catch (error) {
    record.broken(file, error);
  }
}

serve(modules.runner(run));
