// Messages to and from darn. Candidates get imitations of descriptors 0 and 1,
// so the real ones stay with the helper.
'use strict';

const { Buffer } = require('node:buffer');
const { openSync, readSync, writeSync } = require('node:fs');
const process = require('node:process');

let input = 0;
let output = 1;
let pending = Buffer.alloc(0);
let room = pending;
/** Replies wait while further requests are at hand, so that darn is woken once. @type {Buffer[]} */
let unsent = [];

function flush() {
  if (unsent.length === 0) return;
  const frames = unsent.length === 1 ? unsent[0] : Buffer.concat(unsent);
  unsent = [];
  for (let sent = 0; sent < frames.length; ) sent += writeSync(output, frames, sent);
}

/** Appends to pending. What was handed out before is never overwritten. */
function fill(/** @type {number} */ wanted) {
  if (room.length < wanted) {
    const bigger = Buffer.allocUnsafeSlow(pending.length + wanted + (1 << 18));
    pending = bigger.subarray(0, pending.copy(bigger));
    room = bigger.subarray(pending.length);
  }
  flush();
  const count = readSync(input, room, 0, room.length, null);
  if (count === 0) process.exit(0);
  pending = Buffer.from(room.buffer, room.byteOffset - pending.length, pending.length + count);
  room = room.subarray(count);
}

/** @returns {Buffer} */
function take(/** @type {number} */ size) {
  while (pending.length < size) fill(size - pending.length);
  const taken = pending.subarray(0, size);
  pending = pending.subarray(size);
  return taken;
}

/** @returns {Buffer[]} */
function receive() {
  while (!pending.includes(10)) fill(1);
  const header = take(pending.indexOf(10) + 1).toString('latin1');
  return header.split(' ').map((size) => take(+size));
}

function send(/** @type {(string | Buffer)[]} */ ...fields) {
  const parts = fields.map((field) => (typeof field === 'string' ? Buffer.from(field) : field));
  unsent[unsent.length] = Buffer.concat([Buffer.from(`${parts.map((part) => part.length).join(' ')}\n`), ...parts]);
  if (pending.length === 0) flush();
}

/** Uses the named pipes of a folder in place of descriptors 0 and 1. */
function connect(/** @type {string} */ folder) {
  input = openSync(`${folder}/in`, 'r');
  output = openSync(`${folder}/out`, 'w');
}

module.exports = { connect, receive, send };
