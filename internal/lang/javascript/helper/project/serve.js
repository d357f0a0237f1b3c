// Runs test files at darn's request, in a runner that is kept alive. The
// protocol is described in server.go.
"use strict";

const { join, relative } = require("node:path");
const { setImmediate } = require("node:timers");
const { looksUntouched, putBack, take } = require("../snapshot.js");
const wire = require("../wire.js");
const { isOwn } = require("./files.js");
const loops = require("./loops.js");
const record = require("./record.js");

const { parse } = JSON;
const { ownKeys, set } = Reflect;
const { is } = Object;
const { rss } = process.memoryUsage;

// Modules and reports that cannot be freed add up.
const MAX_RSS = 1 << 30;
const LOAD_LOOP_MS = 250;
const REHEARSAL_LOOP_MS = 5000;
// Where no loop guard ends a test, the process is ended this much later. The
// longer time is for a test that may still have to transpile the edited file.
const GRACE_MS = 1000;
const TRANSPILING_GRACE_MS = 5000;
const BUILT_INS = "Object Array String Number Boolean Function Symbol Date RegExp Error Promise Map Set Math JSON".split(" ");

/**
 * @typedef {object} Runner what differs between the test runners
 * @property {(file: string) => Promise<Realm | undefined>} open returns nothing for a file that is not among its tests
 * @property {(edited: string[]) => unknown} refresh is told that files have changed, and which now differ from the originals
 * @property {Set<string>} [pinned] the files that are pinned before any realm is open
 *
 * @typedef {object} Realm where a test file runs
 * @property {any} global
 * @property {Set<string>} pinned the project's files that cannot be loaded again
 * @property {(file: string) => Promise<unknown>} run loads the project's modules anew, and runs the tests that are wanted
 */

let entered = false;
const selector = {
  variant: 0,
  tick: loops.tick,
  enter() {
    entered = true;
    record.allowGrace(GRACE_MS);
    return selector;
  },
};

/**
 * Returns a function that takes back what later runs do to shared objects, and reports whether it could.
 * @param {any} global
 */
function remember(global) {
  const builtIns = BUILT_INS.flatMap((name) => [global[name], global[name]?.prototype]);
  const exact = [...builtIns, global.process?.env].filter(Boolean).map(take);
  // A library that is loaded later may add to these for good.
  const open = [global, global.console].filter(Boolean).map(take);
  return () => {
    let restored = true;
    for (let i = 0; i < exact.length; i++) {
      if (ownKeys(exact[i].target).length !== exact[i].keys.length || !looksUntouched(exact[i])) restored = putBack(exact[i]) && restored;
    }
    for (const { target, writable, values } of open) {
      for (let i = 0; i < writable.length; i++) {
        if (!is(target[writable[i]], values[i])) set(target, writable[i], values[i]);
      }
    }
    return restored;
  };
}

/** @type {WeakMap<Realm, {loadTimes: Map<string, number>, restore: () => boolean}>} */
const states = new WeakMap();

/**
 * Loads a file once without tests, since what its libraries do as they load must stay.
 * @param {Realm} realm
 * @param {string} file
 */
async function rehearse(realm, file) {
  const state = states.get(realm) ?? { loadTimes: new Map(), restore: () => true };
  states.set(realm, state);
  if (state.loadTimes.has(file)) return state;
  Object.defineProperty(realm.global, "__darnSwitch", { value: selector, configurable: true });
  const started = loops.cpuTime();
  selector.variant = 0;
  loops.allowOutsideTests(REHEARSAL_LOOP_MS);
  record.expect({ tests: [], budget: 0, budgets: {} });
  await realm.run(file);
  const loaded = !record.takeLog().includes('"kind":"broken"');
  if (loaded) state.loadTimes.set(file, loops.cpuTime() - started);
  state.restore = loaded ? remember(realm.global) : () => true;
  return state;
}

/**
 * Returns the reply for a request that edits a pinned file, or nothing.
 * @param {{pinned?: Set<string>}} holder
 * @param {string[]} edited
 */
function refusal({ pinned }, edited) {
  if (!pinned || !edited.some((file) => pinned.has(file))) return undefined;
  return listed([...pinned]);
}

/** @param {string[]} pinned */
function listed(pinned) {
  return ["pinned", ...pinned.filter((file) => isOwn(record.root, file)).map((file) => relative(record.root, file))];
}

/** Those of every realm so far. @type {Set<Set<string>>} */
const pinnedSets = new Set();

/**
 * @param {Runner} runner
 * @param {Parameters<typeof record.expect>[0] & {file: string, variant: number, edited: string[]}} request
 * @returns {Promise<(string | Buffer)[]>}
 */
async function answer(runner, request) {
  const file = join(record.root, request.file);
  const realm = await runner.open(file);
  if (!realm) return refusal(runner, request.edited) ?? ["unknown"];
  pinnedSets.add(realm.pinned);
  const state = await rehearse(realm, file);
  const refused = refusal(realm, request.edited);
  if (refused) return refused;
  entered = false;
  selector.variant = request.variant;
  const loadTime = state.loadTimes.get(file);
  loops.allowOutsideTests(LOAD_LOOP_MS + (loadTime ?? 0));
  record.expect(request, loadTime && TRANSPILING_GRACE_MS + 5 * loadTime);
  await realm.run(file);
  const clean = state.restore() && rss() < MAX_RSS;
  // A test may have pinned the file just now.
  return refusal(realm, request.edited) ?? ["done", record.takeLog(), entered ? "entered" : "", clean ? "" : "retire"];
}

/**
 * Never returns.
 * @param {Runner} runner
 */
module.exports = async function serve(runner) {
  // What a finished run left behind must not end the process.
  process.on("uncaughtException", () => {});
  try {
    wire.connect(record.pipes);
    wire.receive();
    wire.send("ready");
    for (let build = 0; ; ) {
      const [verb, body] = wire.receive();
      if (verb.toString() === "pinned") {
        wire.send(...listed([runner.pinned ?? [], ...pinnedSets].flatMap((files) => [...files])));
        continue;
      }
      const request = parse(body.toString());
      request.edited = request.edited.map((/** @type {string} */ file) => join(record.root, file));
      record.allowGrace(build !== request.build && request.edited.length > 0 ? TRANSPILING_GRACE_MS : GRACE_MS);
      if (build !== request.build) await runner.refresh(request.edited);
      build = request.build;
      const reply = await answer(runner, request);
      record.rest();
      wire.send(...reply);
      await new Promise((resolve) => setImmediate(resolve));
    }
  } catch (error) {
    wire.send("failed", String(/** @type {any} */ (error)?.stack ?? error));
    process.kill(process.pid, "SIGKILL");
  }
};
