// Remembers an object's properties, and puts them back. That calls nothing
// which a candidate could have replaced.
'use strict';

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, isExtensible, ownKeys, setPrototypeOf } = Reflect;
const { is, keys: enumerableKeys } = Object;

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

/** @returns {Snapshot} */
function take(/** @type {any} */ target) {
  const keys = ownKeys(target);
  const descriptors = Object.create(null);
  for (const key of keys) descriptors[key] = { __proto__: null, ...getOwnPropertyDescriptor(target, key) };
  const writable = keys.filter((key) => descriptors[key].writable);
  const values = writable.map((key) => target[key]);
  return { target, prototype: getPrototypeOf(target), descriptors, keys, writable, values, enumerable: enumerableKeys(target).length };
}

/** Sees assignments, which are all that most programs can do. */
function looksUntouched(/** @type {Snapshot} */ { target, writable, values, enumerable }) {
  for (let i = 0; i < writable.length; i++) {
    if (!is(target[writable[i]], values[i])) return false;
  }
  return enumerableKeys(target).length === enumerable;
}

/** Reports whether it could. */
function putBack(/** @type {Snapshot} */ { target, prototype, descriptors, keys }) {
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

module.exports = { looksUntouched, putBack, take };
