// Takes back what a candidate did to globals, prototypes and built-in modules.
// That is far cheaper than a new context, and instanceof keeps working on what
// Node.js returns.
'use strict';

const { looksUntouched, putBack, take } = require('./snapshot.js');

const { defineProperty, getOwnPropertyDescriptor, getPrototypeOf, isExtensible, ownKeys } = Reflect;
const root = globalThis;

/** @typedef {import('./snapshot.js').Snapshot & {name: string}} Snapshot no program can reach it without the name */

/** @type {Snapshot[]} */
const snapshots = [];
const known = new Set();
let accessorUsed = false;

/** Remembers an object as it is now, with its prototypes. */
function protect(/** @type {any} */ target, /** @type {string} */ name) {
  if (Object(target) !== target || known.has(target) || !isExtensible(target)) return;
  known.add(target);
  const snapshot = { ...take(target), name };
  snapshots.push(snapshot);
  protect(snapshot.prototype, 'prototype');
  protect(snapshot.descriptors.prototype?.value, 'prototype');
}

/** Remembers the globals. Those that are named get their values from imitation. */
function protectGlobals(/** @type {string[]} */ names, /** @type {(name: string) => unknown} */ imitation) {
  for (const key of ownKeys(root)) {
    const { get, value } = getOwnPropertyDescriptor(root, key) ?? {};
    if (names.includes(String(key))) watchAccessor(key, imitation.bind(null, String(key)));
    else if (get) watchAccessor(key, once(() => get.call(root)));
    else if (value !== root) protect(value, String(key));
  }
  protect(require('node:buffer').Buffer, 'Buffer');
  protect(getPrototypeOf([][Symbol.iterator]()), 'prototype');
  protect(root, '');
}

/** Node.js loads some globals on first use, and then redefines them. */
function once(/** @type {() => unknown} */ load) {
  /** @type {unknown} */
  let loaded;
  return () => {
    accessorUsed ||= loaded === undefined;
    return (loaded ??= load());
  };
}

function watchAccessor(/** @type {PropertyKey} */ key, /** @type {() => unknown} */ get) {
  defineProperty(root, key, {
    get,
    set(value) {
      accessorUsed = true;
      defineProperty(root, key, { value, writable: true, configurable: true });
    },
  });
}

/**
 * What a piece of code can change, judged by the words in it.
 * @typedef {object} Reach
 * @property {Set<string>} names
 * @property {boolean} reflective it can make changes that looksUntouched misses
 */

const REFLECTIVE = /definePropert|__define|__proto__|PrototypeOf|freeze|seal|preventExtensions|Reflect|Symbol|\bdelete\b(?!\()/;

/** @returns {Reach} */
function reachOf(/** @type {string} */ code) {
  return { names: new Set(code.match(/\b[A-Z]\w+|prototype|constructor/g)), reflective: REFLECTIVE.test(code) };
}

/** @type {Snapshot[]} */
let suspects = [];
let reflective = false;

/** Notes that code with this reach is about to run. */
function expect(/** @type {Reach} */ reach) {
  reflective ||= reach.reflective;
  const all = reflective || reach.names.has('constructor');
  for (const snapshot of snapshots) {
    if (all || snapshot.name === '' || reach.names.has(snapshot.name)) suspects.push(snapshot);
  }
}

/** Notes that a built-in module is about to be used. */
function expectModule(/** @type {object} */ module, /** @type {string} */ name) {
  protect(module, name);
  suspects.push(...snapshots.filter((snapshot) => snapshot.target === module));
}

/** Reports whether everything is as it was. A frozen prototype, for one, is for good. */
function restore() {
  let restored = true;
  for (let i = 0; i < suspects.length; i++) {
    const snapshot = suspects[i];
    if (reflective || (accessorUsed && snapshot.target === root) || !looksUntouched(snapshot)) {
      restored = putBack(snapshot) && restored;
    }
  }
  suspects = [];
  reflective = false;
  accessorUsed = false;
  return restored;
}

module.exports = { expect, expectModule, protectGlobals, reachOf, restore };
