// The warm process for JavaScript programs: runs candidates one after another.
// The protocol is described in the Go packages script and cases.
'use strict';

// First, so that its thread boots while the rest loads.
const watchdog = require('./watchdog.js');

const { Buffer } = require('node:buffer');
const fs = require('node:fs');
const path = require('node:path');
const process = require('node:process');
const { setImmediate } = require('node:timers');
const builtins = require('./builtins.js');
const { runMicrotasks } = require('./loop.js');
const { Run } = require('./run.js');
const wire = require('./wire.js');
const { GLOBALS, World, compile } = require('./world.js');

// V8 frees some memory only from the real event loop.
const RUNS_PER_TURN = 256;
const MAX_RSS = 384 << 20;
const MODULE_SYNTAX = /import statement outside|Unexpected token 'export'|'import\.meta' outside|await is only valid/;

const filename = process.argv[2];
const realNextTick = process.nextTick;
let harness = false;

/** @type {{text: Buffer, code?: import('./world.js').Compiled, error?: any, cold?: string}} */
let candidate = { text: Buffer.from('\0') };
/** @type {{run: Run, world: World, started: number, budget: number, probes?: Set<number>} | undefined} */
let current;

function isModule() {
  if (!filename.endsWith('.js')) return filename.endsWith('.mjs');
  for (let dir = path.dirname(filename); ; dir = path.dirname(dir)) {
    const manifest = path.join(dir, 'package.json');
    if (fs.existsSync(manifest)) return /"type"\s*:\s*"module"/.test(fs.readFileSync(manifest, 'utf8'));
    if (dir === path.dirname(dir)) return false;
  }
}

function prepare(/** @type {Buffer} */ text) {
  if (text.equals(candidate.text)) return;
  const source = text.toString().replace(/^\uFEFF/, '');
  candidate = { text };
  try {
    candidate.code = compile(source, filename);
    if (/\bimport\s*\(/.test(source)) candidate.cold = 'import()';
  } catch (error) {
    candidate.error = error;
    // Node.js tries such a file again as a module.
    if (MODULE_SYNTAX.test(`${error}`)) candidate.cold = 'the syntax of ES modules';
  }
}

/** Throws unless there is stack left: an overflow must not cut an exchange in two. @returns {number} */
function needStack(frames = 800) {
  return frames === 0 ? 0 : needStack(frames - 1) + 1;
}

function isDoomed(/** @type {Buffer} */ output) {
  needStack();
  watchdog.disarm();
  wire.send('partial', output);
  const doomed = wire.receive()[0].toString() === 'stop';
  if (current) watchdog.arm(current.started + current.budget);
  return doomed;
}

function execute(/** @type {Run} */ run, /** @type {World} */ world) {
  try {
    if (candidate.cold) run.needsCold(candidate.cold);
    if (!candidate.code) {
      run.stderr = run.quick ? `${candidate.error}` : candidate.error.stack.split('\n    at ')[0];
      return run.end('build');
    }
    world.load(candidate.code, filename);
    do run.loop.settle();
    while (run.status === undefined && run.loop.step());
    world.exit(undefined);
  } catch (error) {
    run.crash(error);
  }
}

function begin(/** @type {Buffer[]} */ [, text, input, expected, budget, maxOutput, mode]) {
  prepare(text);
  const run = new Run(input, expected, +`${maxOutput}`, `${mode}`, isDoomed);
  const world = new World(run, filename, harness);
  current = { run, world, started: watchdog.now(), budget: +`${budget}` };
  if (`${mode}` === 'cover') {
    const probes = (current.probes = new Set());
    /** @type {boolean[]} */
    const seen = [];
    Reflect.set(globalThis, '__darnProbe', (/** @type {number} */ probe) => {
      if (seen[probe] === true || run.status !== undefined) return;
      probes.add(probe);
      seen[probe] = true;
    });
  }
  watchdog.arm(current.started + current.budget);
  execute(run, world);
  watchdog.disarm();
}

function finish(/** @type {NonNullable<typeof current>} */ { run, started, budget, probes }) {
  const ended = watchdog.now();
  // Jobs of promises cannot be dropped, so they run now, to no effect.
  watchdog.arm(ended + budget);
  runMicrotasks();
  watchdog.disarm();
  const clean = builtins.restore() && !(run.status === 'timeout' && process.memoryUsage.rss() > MAX_RSS);
  const extra = `${probes ? [...probes].join(' ') : ''}${clean ? '' : 'retire'}`;
  wire.send('done', `${run.status}`, `${ended - started}`, run.stdout(), run.stderr, extra);
  current = undefined;
}

function serve() {
  for (let i = 0; i < RUNS_PER_TURN; i++) {
    if (!current) begin(wire.receive());
    if (current) finish(current);
  }
}

function turn() {
  while (!watchdog.guard(serve)) {
    if (current) current.run.status ??= 'timeout';
  }
  setImmediate(turn);
}

harness = `${wire.receive()[2]}` === 'harness';
if (isModule()) {
  wire.send('cold', 'the program is an ES module, which Node.js cannot unload');
} else {
  // Streams look this up on each call, which puts them on the run's own loop.
  process.nextTick = (/** @type {any} */ callback, /** @type {unknown[]} */ ...args) =>
    current ? current.run.loop.nextTick(callback, args) : realNextTick(callback, ...args);
  // So does pipe with these, and opening the real ones would make darn's pipes non-blocking.
  for (const name of /** @type {const} */ (['stdin', 'stdout', 'stderr'])) {
    Object.defineProperty(process, name, { get: () => current?.world.process[name] });
  }
  process.on('unhandledRejection', (error) => current?.run.crash(error));
  builtins.protectGlobals(GLOBALS, (name) => current?.world.global(name));
  setImmediate(() => {
    watchdog.awaitStart();
    wire.send('ready');
    turn();
  });
}
