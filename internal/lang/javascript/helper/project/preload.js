// Loaded through NODE_OPTIONS into every Node.js process of a run.
"use strict";

const { isMainThread } = require("node:worker_threads");

if (isMainThread && process.env.DARN_RUN) {
  const record = require("./record.js");
  if (process.env.DARN_TESTING) {
    record.noteChild(process.env.DARN_TESTING);
  } else {
    process.env.DARN_MAIN ??= String(process.pid);
    if (record.tool === "jest") require("./jest.js");
    if (record.tool === "node" && process.env.NODE_TEST_CONTEXT) require("./node.js");
  }
}
