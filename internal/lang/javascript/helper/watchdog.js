// Ends endless loops by CPU time. A second thread watches the clock and sends
// SIGINT, which V8 turns into an exception that a candidate cannot catch. The
// timeout option of vm would start a thread for each run, and count wall time.
'use strict';

const process = require('node:process');
const vm = require('node:vm');
const { Worker, isMainThread, workerData } = require('node:worker_threads');

const { compareExchange, load, notify, store, wait } = Atomics;

// The state is one of these, or the positive number of the run that is watched.
const STARTING = -2;
const FIRED = -1;
const IDLE = 0;

const POLL_MS = 10;
// V8 cannot be interrupted inside some built-in functions.
const GRACE_MICROS = 1e6;

/** @type {SharedArrayBuffer} */
const shared = isMainThread ? new SharedArrayBuffer(16) : workerData;
const state = new Int32Array(shared, 0, 1);
const deadline = new Float64Array(shared, 8, 1);

/** The CPU time of the process, in microseconds. */
function now() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

function watch() {
  store(state, 0, IDLE);
  notify(state, 0);
  for (;;) {
    const run = load(state, 0);
    const left = run === IDLE ? Infinity : deadline[0] - now();
    if (run > 0 && left <= 0 && compareExchange(state, 0, run, FIRED) === run) {
      process.kill(process.pid, 'SIGINT');
    } else if (run === FIRED && left < -GRACE_MICROS && load(state, 0) === FIRED) {
      process.kill(process.pid, 'SIGKILL');
    }
    wait(state, 0, load(state, 0), left > 0 ? Math.min(left / 1000 + 0.1, POLL_MS) : POLL_MS);
  }
}

function start() {
  store(state, 0, STARTING);
  // Without the last two options, Node.js makes the helper's pipes non-blocking.
  new Worker(__filename, { workerData: shared, stdout: true, stderr: true });
}

function awaitStart() {
  wait(state, 0, STARTING);
}

let runs = 0;

/** Interrupts the enclosing call of guard when the clock reaches until. */
function arm(/** @type {number} */ until) {
  deadline[0] = until;
  runs = (runs % 1e9) + 1;
  store(state, 0, runs);
}

/** Once this returns, no interruption is on its way. */
function disarm() {
  while (compareExchange(state, 0, runs, IDLE) === FIRED) wait(state, 0, FIRED, 1);
}

const caller = new vm.Script('body()');
const scope = vm.createContext({ body() {} });

/** Calls body, and reports whether it ended without being interrupted. */
function guard(/** @type {() => void} */ body) {
  scope.body = body;
  try {
    caller.runInContext(scope, { breakOnSigint: true });
    return true;
  } catch (error) {
    if (load(state, 0) !== FIRED) throw error;
    store(state, 0, IDLE);
    return false;
  }
}

if (isMainThread) start();
else watch();

module.exports = { arm, awaitStart, disarm, guard, now };
