// What a candidate sees of Node.js in one run: process, console and require.
'use strict';

const realConsole = require('node:console');
const fs = require('node:fs');
const { createRequire, isBuiltin } = require('node:module');
const path = require('node:path');
const realProcess = require('node:process');
const { format } = require('node:util');
const vm = require('node:vm');
const builtins = require('./builtins.js');
const { restOf } = require('./run.js');
const { Stdio } = require('./stdio.js');

/** @typedef {import('./run.js').Run} Run */
/** @typedef {{body: Function, reach: import('./builtins.js').Reach}} Compiled */
/** @typedef {{exports: any, filename: string}} Module */

// These reach nothing outside the process, and schedule nothing behind the loop's back.
const HARMLESS = new Set([
  'assert', 'assert/strict', 'buffer', 'events', 'os', 'path', 'perf_hooks', 'querystring',
  'readline', 'readline/promises', 'stream', 'string_decoder', 'url', 'util',
]);
const GLOBALS = ['process', 'console', 'queueMicrotask', 'setTimeout', 'setInterval', 'setImmediate', 'clearTimeout', 'clearInterval', 'clearImmediate'];
const REST_OF_PROCESS = restOf('process', realProcess);
const REST_OF_CONSOLE = restOf('console', realConsole);
const ENV = { ...realProcess.env };
const FACTS = Object.fromEntries(
  ['arch', 'cwd', 'execPath', 'hrtime', 'memoryUsage', 'pid', 'platform', 'uptime', 'version', 'versions'].map((key) => [key, Reflect.get(realProcess, key)]),
);

/** @returns {Compiled} */
function compile(/** @type {string} */ text, /** @type {string} */ filename) {
  const body = vm.compileFunction(text, ['exports', 'require', 'module', '__filename', '__dirname'], { filename });
  return { body, reach: builtins.reachOf(text) };
}

/** @type {Map<string, Compiled>} */
const libraries = new Map();
/** @type {Map<string, NodeJS.Require>} */
const resolvers = new Map();

class World {
  /** @type {((code: unknown) => void)[]} */
  exitListeners = [];
  /** @type {Map<string, Module>} */
  modules = new Map();
  /** @type {Module | undefined} */
  main;
  /** @type {import('node:stream').Readable | undefined} */
  stdin;
  /** By descriptor; made on first use. @type {import('node:stream').Writable[]} */
  writers = [];
  /** The imitations that have been used, by name. @type {Record<string, any>} */
  made = {};

  /** @param {Run} run @param {string} filename @param {boolean} harness */
  constructor(run, filename, harness) {
    this.run = run;
    this.stdio = new Stdio(run);
    this.filename = filename;
    this.harness = harness;
  }

  get process() {
    return (this.made.process ??= this.makeProcess());
  }

  get console() {
    return (this.made.console ??= this.makeConsole());
  }

  get timers() {
    return (this.made.timers ??= this.run.loop.functions());
  }

  /** Returns the value of one of GLOBALS. */
  global(/** @type {string} */ name) {
    if (name === 'process' || name === 'console') return this[name];
    if (name === 'queueMicrotask') return (/** @type {() => void} */ job) => void Promise.resolve().then(job);
    return this.timers[name];
  }

  /** @returns {never} */
  exit(/** @type {unknown} */ code) {
    const { process } = this.made;
    if (code !== undefined) process.exitCode = code;
    for (const listener of this.exitListeners.splice(0)) listener(process.exitCode ?? 0);
    return this.run.end(Number(process?.exitCode ?? 0) & 255);
  }

  /** @returns {object} */
  makeProcess() {
    const world = this;
    const { run, stdio } = this;
    /** @type {(event: string, listener: () => void) => unknown} */
    const on = (event, listener) => {
      if (event === 'exit') this.exitListeners.push(listener);
      else if (!event.startsWith('SIG')) run.needsCold(`the ${event} event`);
      return this.process;
    };
    /** @type {NodeJS.ProcessEnv | undefined} */
    let env;
    return {
      __proto__: REST_OF_PROCESS,
      ...FACTS,
      argv: [realProcess.execPath, this.filename],
      exitCode: /** @type {unknown} */ (undefined),
      on,
      once: on,
      exit: (/** @type {unknown} */ code) => this.exit(code),
      nextTick: realProcess.nextTick,
      openStdin: () => (this.stdin ??= stdio.reader(0, null)).resume(),
      get env() { return (env ??= { ...ENV }); },
      get stdin() { return (world.stdin ??= stdio.reader(0, null)); },
      get stdout() { return (world.writers[1] ??= stdio.writer(1)); },
      get stderr() { return (world.writers[2] ??= stdio.writer(2)); },
    };
  }

  makeConsole() {
    const { run, writers, harness } = this;
    // Once a program has seen the stream it may have replaced its write method.
    const printer = (/** @type {number} */ fd) => (/** @type {unknown[]} */ ...values) => {
      const line = `${format(...values)}\n`;
      if (writers[fd]) writers[fd].write(line);
      else run.write(fd, line);
    };
    const log = printer(1);
    const error = printer(2);
    /** @type {(condition: unknown, ...why: unknown[]) => void} */
    const assert = (condition, ...why) => {
      if (condition) return;
      const message = `Assertion failed ${format(...why)}`;
      error(harness && !run.quick ? new Error(message).stack : message);
      if (harness) run.end(1);
    };
    return { __proto__: REST_OF_CONSOLE, log, info: log, debug: log, error, warn: error, assert };
  }

  builtin(/** @type {string} */ name) {
    switch (name) {
      case 'fs': return (this.made.fs ??= this.stdio.fs());
      case 'process': return this.process;
      case 'console': return this.console;
      case 'timers': return this.timers;
      case 'crypto': {
        const crypto = require('node:crypto');
        const { createHash, createHmac, randomUUID } = crypto;
        return { __proto__: restOf(name, crypto), createHash, createHmac, randomUUID };
      }
    }
    if (!HARMLESS.has(name)) this.run.needsCold(`the module ${name}`);
    const real = require(`node:${name}`);
    builtins.expectModule(real, name);
    return real;
  }

  /** Libraries are compiled once, and evaluated again in each run. */
  library(/** @type {string} */ file) {
    const loaded = this.modules.get(file);
    if (loaded) return loaded.exports;
    if (!libraries.has(file)) {
      const text = fs.readFileSync(file, 'utf8');
      try {
        libraries.set(file, compile(file.endsWith('.json') ? `module.exports = ${text}` : text, file));
      } catch {
        this.run.needsCold(path.basename(file));
      }
    }
    return this.load(/** @type {Compiled} */ (libraries.get(file)), file);
  }

  load(/** @type {Compiled} */ { body, reach }, /** @type {string} */ filename) {
    builtins.expect(reach);
    const module = { exports: {}, filename };
    this.main ??= module;
    this.modules.set(filename, module);
    const resolve = (/** @type {string} */ name) => {
      if (!resolvers.has(filename)) resolvers.set(filename, createRequire(filename));
      return /** @type {NodeJS.Require} */ (resolvers.get(filename)).resolve(name);
    };
    const require = (/** @type {string} */ name) => (isBuiltin(name) ? this.builtin(name.replace(/^node:/, '')) : this.library(resolve(name)));
    require.main = this.main;
    require.resolve = resolve;
    body.call(module.exports, module.exports, require, module, filename, path.dirname(filename));
    return module.exports;
  }
}

module.exports = { GLOBALS, World, compile };
