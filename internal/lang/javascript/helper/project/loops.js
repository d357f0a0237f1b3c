// Ends an endless loop in an edited file with an exception, which spares the
// process. darn puts a call of tick in each of the file's loops.
"use strict";

const cpuUsage = process.cpuUsage.bind(process);

const MESSAGE = "timed out in a loop";
// A loop that has made fewer turns may only have met a garbage collection, and gets more time.
const MANY_TURNS = 10000;
const PAUSE_MS = 300;

let outsideTests = Infinity;
let budget = Infinity;
let onOverdue = () => {};
let turns = 0;
let nextLook = 0;
let since = 0;

/** The CPU time of the process, in milliseconds. */
function cpuTime() {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

/**
 * Starts a new stretch, whose time counts from its first few turns.
 * @param {number | undefined} milliseconds is undefined outside tests, and zero for no limit
 * @param {() => void} notify
 */
function allow(milliseconds, notify) {
  budget = (milliseconds ?? outsideTests) || Infinity;
  onOverdue = notify;
  turns = since = 0;
  nextLook = 8;
}

function look() {
  const now = cpuTime();
  since ||= now;
  if (now - since <= budget + (turns < MANY_TURNS ? PAUSE_MS : 0)) {
    nextLook = turns + Math.min(turns, 4096);
    return;
  }
  onOverdue();
  throw new Error(MESSAGE);
}

function tick() {
  if (++turns >= nextLook) look();
}

module.exports = { MESSAGE, allow, cpuTime, tick, allowOutsideTests: (/** @type {number} */ milliseconds) => (outsideTests = milliseconds) };
