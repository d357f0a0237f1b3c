// An event loop for one run. Its clock jumps to the next timer, and whatever is
// still queued when the run ends is dropped with it.
'use strict';

const process = require('node:process');

/** @typedef {(...args: any[]) => void} Callback */

/** Runs the jobs of promises, then reports unhandled rejections. @type {() => void} */
const runMicrotasks = Reflect.get(process, '_tickCallback');

class Timer {
  referenced = true;

  /** @param {Loop} loop @param {() => void} callback @param {number} delay @param {boolean} repeats */
  constructor(loop, callback, delay, repeats) {
    this.loop = loop;
    this.callback = callback;
    this.delay = delay;
    this.repeats = repeats;
    this.due = 0;
  }

  refresh() {
    this.due = this.loop.clock + this.delay;
    this.loop.timers.delete(this);
    this.loop.timers.add(this);
    return this;
  }

  ref() {
    this.referenced = true;
    return this;
  }

  unref() {
    this.referenced = false;
    return this;
  }

  hasRef() {
    return this.referenced;
  }
}

class Loop {
  clock = 0;
  /** @type {Set<Timer>} */
  timers = new Set();
  /** @type {(() => void)[]} */
  ticks = [];

  nextTick(/** @type {Callback} */ callback, /** @type {unknown[]} */ args) {
    this.ticks.push(() => callback(...args));
  }

  /** @param {Callback} callback @param {unknown[]} args @param {number} delay */
  schedule(callback, args, delay, repeats = false) {
    if (typeof callback !== 'function') throw new TypeError('The "callback" argument must be of type function');
    return new Timer(this, () => callback(...args), delay, repeats).refresh();
  }

  /** The functions of node:timers. */
  functions() {
    const clear = (/** @type {Timer} */ timer) => void this.timers.delete(timer);
    /** @type {(repeats: boolean) => (callback: Callback, delay: number, ...args: unknown[]) => Timer} */
    const setter = (repeats) => (callback, delay, ...args) => this.schedule(callback, args, delay >= 1 ? +delay : 1, repeats);
    return {
      setTimeout: setter(false),
      setInterval: setter(true),
      setImmediate: (/** @type {Callback} */ callback, /** @type {unknown[]} */ ...args) => this.schedule(callback, args, 0),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
    };
  }

  settle() {
    do {
      while (this.ticks.length > 0) {
        const ticks = this.ticks;
        this.ticks = [];
        for (let i = 0; i < ticks.length; i++) ticks[i]();
      }
      runMicrotasks();
    } while (this.ticks.length > 0);
  }

  /** Runs the earliest timer, and reports whether there was one to wait for. */
  step() {
    let next;
    let alive = false;
    for (const timer of this.timers) {
      alive ||= timer.referenced;
      if (!next || timer.due < next.due) next = timer;
    }
    if (!next || !alive) return false;
    // Time passes between immediates too, or a chain of them would starve the timers.
    this.clock = Math.max(this.clock + 0.001, next.due);
    if (next.repeats) next.refresh();
    else this.timers.delete(next);
    next.callback();
    return true;
  }
}

module.exports = { Loop, runMicrotasks };
