// Takes back what a candidate did to globals, prototypes and built-in modules.
// That is far cheaper than a new context, and instanceof keeps working on what
// Node.js returns. Restoring calls nothing that a candidate could have replaced.
'use strict';

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, isExtensible, ownKeys, setPrototypeOf } = Reflect;
const { is, keys: enumerableKeys } = Object;
const root = globalThis;

/**
 * @typedef {object} Snapshot
 * @property {any} target
 * @property {object | null} prototype
 * @property {Record<PropertyKey, PropertyDescriptor>} descriptors
 * @property {PropertyKey[]} keys
 * @property {PropertyKey[]} writable the keys that an assignment can change
 * @property {unknown[]} values theirs
 * @property {number} enumerable
 */

/** @type {Snapshot[]} */
const snapshots = [];
const known = new Set();
let accessorUsed = false;

/** Remembers an object as it is now, with its prototypes. The values of the ignored keys may change. */
function protect(/** @type {any} */ target, /** @type {PropertyKey[]} */ ignored = []) {
  if (Object(target) !== target || known.has(target) || !isExtensible(target)) return;
  known.add(target);
  const keys = ownKeys(target);
  const descriptors = Object.create(null);
  for (const key of keys) descriptors[key] = { __proto__: null, ...getOwnPropertyDescriptor(target, key) };
  const writable = keys.filter((key) => descriptors[key].writable && !ignored.includes(key));
  const prototype = getPrototypeOf(target);
  const values = writable.map((key) => target[key]);
  snapshots.push({ target, prototype, descriptors, keys, writable, values, enumerable: enumerableKeys(target).length });
  protect(prototype);
  protect(descriptors.prototype?.value);
}

/** Remembers the globals. The replaced ones become plain variables, for each run to set. */
function protectGlobals(/** @type {string[]} */ replaced) {
  for (const key of replaced) defineProperty(root, key, { value: undefined, writable: true, configurable: true });
  for (const key of ownKeys(root)) {
    const { get, value } = getOwnPropertyDescriptor(root, key) ?? {};
    if (get) watchAccessor(key, get);
    else if (value !== root) protect(value);
  }
  protect(require('node:buffer').Buffer);
  protect(getPrototypeOf([][Symbol.iterator]()));
  protect(root, replaced);
}

/** Node.js loads some globals on first use, and keeps what is assigned to them out of sight. */
function watchAccessor(/** @type {PropertyKey} */ key, /** @type {() => unknown} */ load) {
  /** @type {unknown} */
  let loaded;
  defineProperty(root, key, {
    get() {
      accessorUsed ||= loaded === undefined;
      return (loaded ??= load.call(root));
    },
    set(value) {
      accessorUsed = true;
      defineProperty(root, key, { value, writable: true, configurable: true });
    },
  });
}

/** Sees assignments, which are all that most programs can do. */
function looksUntouched(/** @type {Snapshot} */ { target, writable, values, enumerable }) {
  for (let i = 0; i < writable.length; i++) {
    if (!is(target[writable[i]], values[i])) return false;
  }
  return enumerableKeys(target).length === enumerable;
}

function restoreOne(/** @type {Snapshot} */ { target, prototype, descriptors, keys }) {
  let restored = isExtensible(target) && setPrototypeOf(target, prototype);
  const present = ownKeys(target);
  for (let i = 0; i < present.length; i++) {
    if (!(present[i] in descriptors)) restored = deleteProperty(target, present[i]) && restored;
  }
  for (let i = 0; i < keys.length; i++) {
    const was = descriptors[keys[i]];
    const now = getOwnPropertyDescriptor(target, keys[i]);
    const same = now && is(now.value, was.value) && now.get === was.get && now.set === was.set &&
      now.writable === was.writable && now.enumerable === was.enumerable && now.configurable === was.configurable;
    if (!same) restored = defineProperty(target, keys[i], was) && restored;
  }
  return restored;
}

/** Reports whether code could change an object in a way that looksUntouched misses. */
function isReflective(/** @type {string} */ code) {
  return /definePropert|__define|__proto__|PrototypeOf|freeze|seal|preventExtensions|Reflect|Symbol|\bdelete\b/.test(code);
}

/** Reports whether everything is as it was. A frozen prototype, for one, is for good. */
function restore(/** @type {boolean} */ reflective) {
  let restored = true;
  for (let i = 0; i < snapshots.length; i++) {
    const snapshot = snapshots[i];
    if (reflective || (accessorUsed && snapshot.target === root) || !looksUntouched(snapshot)) {
      restored = restoreOne(snapshot) && restored;
    }
  }
  accessorUsed = false;
  return restored;
}

module.exports = { isReflective, protect, protectGlobals, restore };
