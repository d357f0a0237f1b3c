// What a candidate sees of Node.js in one run: process, console and require.
'use strict';

const realConsole = require('node:console');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const { createRequire, isBuiltin } = require('node:module');
const path = require('node:path');
const realProcess = require('node:process');
const { format } = require('node:util');
const vm = require('node:vm');
const builtins = require('./builtins.js');
const { Stdio } = require('./stdio.js');

/** @typedef {import('./run.js').Run} Run */
/** @typedef {{body: Function, reflective: boolean}} Compiled */
/** @typedef {{exports: any, filename: string}} Module */

// These reach nothing outside the process, and schedule nothing behind the loop's back.
const HARMLESS = new Set([
  'assert', 'assert/strict', 'buffer', 'events', 'os', 'path', 'perf_hooks', 'querystring',
  'readline', 'readline/promises', 'stream', 'string_decoder', 'url', 'util',
]);
const GLOBALS = ['process', 'console', 'queueMicrotask', 'setTimeout', 'setInterval', 'setImmediate', 'clearTimeout', 'clearInterval', 'clearImmediate'];
const ENV = { ...realProcess.env };
const FACTS = Object.fromEntries(
  ['arch', 'cwd', 'execPath', 'hrtime', 'memoryUsage', 'pid', 'platform', 'uptime', 'version', 'versions'].map((key) => [key, Reflect.get(realProcess, key)]),
);

/** @returns {Compiled} */
function compile(/** @type {string} */ text, /** @type {string} */ filename) {
  const body = vm.compileFunction(text, ['exports', 'require', 'module', '__filename', '__dirname'], { filename });
  return { body, reflective: builtins.isReflective(text) };
}

/** @type {Map<string, Compiled>} */
const libraries = new Map();
/** @type {Map<string, NodeJS.Require>} */
const resolvers = new Map();

class World {
  reflective = false;
  events = new EventEmitter();
  /** @type {Map<string, Module>} */
  modules = new Map();
  /** @type {Module | undefined} */
  main;
  /** @type {import('node:stream').Readable | undefined} */
  stdin;
  /** By descriptor; made on first use. @type {import('node:stream').Writable[]} */
  writers = [];
  /** @type {object | undefined} */
  fs;

  /** @param {Run} run @param {string} filename @param {boolean} harness */
  constructor(run, filename, harness) {
    this.run = run;
    this.stdio = new Stdio(run);
    this.timers = run.loop.functions();
    this.process = this.makeProcess(filename);
    this.console = this.makeConsole(harness);
    const queueMicrotask = (/** @type {() => void} */ job) => void Promise.resolve().then(job);
    Object.assign(globalThis, this.timers, { process: this.process, console: this.console, queueMicrotask });
  }

  /** @returns {never} */
  exit(/** @type {unknown} */ code = this.process.exitCode) {
    const listeners = this.events.listeners('exit');
    this.events.removeAllListeners();
    this.process.exitCode = code;
    for (const listener of listeners) listener(code ?? 0);
    return this.run.end(Number(this.process.exitCode ?? 0) & 255);
  }

  makeProcess(/** @type {string} */ filename) {
    const world = this;
    const { run, stdio } = this;
    /** @type {(event: string, listener: () => void) => unknown} */
    const on = (event, listener) => {
      if (event !== 'exit' && !event.startsWith('SIG')) run.needsCold(`the ${event} event`);
      this.events.on(event, listener);
      return this.process;
    };
    /** @type {NodeJS.ProcessEnv | undefined} */
    let env;
    return run.imitate('process', realProcess, {
      ...FACTS,
      argv: [realProcess.execPath, filename],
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
    });
  }

  makeConsole(/** @type {boolean} */ harness) {
    const { run, writers } = this;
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
    return run.imitate('console', realConsole, { log, info: log, debug: log, error, warn: error, assert });
  }

  builtin(/** @type {string} */ name) {
    switch (name) {
      case 'fs': return (this.fs ??= this.stdio.fs());
      case 'process': return this.process;
      case 'console': return this.console;
      case 'timers': return this.timers;
      case 'crypto': {
        const crypto = require('node:crypto');
        const { createHash, createHmac, randomUUID } = crypto;
        return this.run.imitate(name, crypto, { createHash, createHmac, randomUUID });
      }
    }
    if (!HARMLESS.has(name)) this.run.needsCold(`the module ${name}`);
    const real = require(`node:${name}`);
    builtins.protect(real);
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

  load(/** @type {Compiled} */ { body, reflective }, /** @type {string} */ filename) {
    this.reflective ||= reflective;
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
