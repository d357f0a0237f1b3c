// A thread that ends the run when a test is over its budget. No timer of the
// test's own thread could interrupt an endless loop.
"use strict";

const { appendFileSync } = require("node:fs");
const { parentPort, workerData } = require("node:worker_threads");

/** @type {{log: string, writer: string, main: number, hits: Uint8Array, turn: Int32Array}} */
const { log, writer, main, hits, turn } = workerData;

let watched = { subject: {}, budget: 0, grace: 0, cpu: 0, turn: 0 };
let since = 0;

parentPort?.on("message", (message) => {
  watched = message;
  since = performance.now();
});

setInterval(() => {
  const { user, system } = process.cpuUsage();
  const wall = performance.now() - since;
  // The second limit is lang.WallLimit, for a test that waits.
  const over = (user + system - watched.cpu) / 1000 > watched.budget + watched.grace || wall > 4 * watched.budget + Math.max(2000, 2 * watched.grace);
  if (!watched.budget || !over || Atomics.load(turn, 0) !== watched.turn) return;
  const reached = [...hits.keys()].filter((probe) => hits[probe]);
  appendFileSync(log, JSON.stringify({ writer, kind: "hang", ...watched.subject, nanoseconds: Math.round(wall * 1e6), hits: reached }) + "\n");
  try {
    process.kill(main, "SIGKILL");
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}, 25);
