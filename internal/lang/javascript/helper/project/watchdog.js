// A thread that ends the run when a test is over its budget. No timer of the
// test's own thread could interrupt an endless loop.
"use strict";

const { appendFileSync } = require("node:fs");
const { parentPort, receiveMessageOnPort, workerData } = require("node:worker_threads");

/** @type {{log: string, writer: string, main: number, hits: Uint8Array, turn: Int32Array}} */
const { log, writer, main, hits, turn } = workerData;

let watched = { subject: {}, budget: 0, grace: 0, cpu: 0, since: 0n, turn: 0 };
const asleep = new Int32Array(new SharedArrayBuffer(4));

// Polling spares each test the cost of waking this thread.
while (parentPort) {
  Atomics.wait(asleep, 0, 0, 25);
  for (let next; (next = receiveMessageOnPort(parentPort)); ) watched = next.message;
  const { user, system } = process.cpuUsage();
  const wall = Number(process.hrtime.bigint() - watched.since) / 1e6;
  // The second limit is lang.WallLimit, for a test that waits.
  const over = (user + system - watched.cpu) / 1000 > watched.budget + watched.grace || wall > 4 * watched.budget + Math.max(2000, 2 * watched.grace);
  if (!watched.budget || !over || Atomics.load(turn, 0) !== watched.turn) continue;
  const reached = [...hits.keys()].filter((probe) => hits[probe]);
  appendFileSync(log, JSON.stringify({ writer, kind: "hang", ...watched.subject, nanoseconds: Math.round(wall * 1e6), hits: reached }) + "\n");
  try {
    process.kill(main, "SIGKILL");
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}
