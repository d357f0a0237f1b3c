// Standard input and output for one run. As in a cold run, the input is a file:
// descriptor 0 has a position, and /dev/stdin opens it again from the start.
'use strict';

const { Buffer } = require('node:buffer');
const fs = require('node:fs');
const { Readable, Writable } = require('node:stream');
const { restOf } = require('./run.js');

/** @typedef {import('./run.js').Run} Run */
/** @typedef {BufferEncoding | {encoding?: BufferEncoding} | null | undefined} Options */

const REST_OF_FS = restOf('fs', fs);
const CHUNK = 1 << 16;
const STDIN_PATHS = ['/dev/stdin', '/dev/fd/0', '/proc/self/fd/0'];
/** @type {Map<unknown, number>} */
const OUTPUTS = new Map(/** @type {[unknown, number][]} */ ([[1, 1], [2, 2], ['/dev/stdout', 1], ['/dev/stderr', 2]]));

const encodingOf = (/** @type {Options} */ options) => (typeof options === 'string' ? options : options?.encoding);

class Stdio {
  /** The positions of the descriptors that are open on the input. */
  positions = new Map([[0, 0]]);

  constructor(/** @type {Run} */ run) {
    this.run = run;
  }

  open() {
    const fd = 100 + this.positions.size;
    this.positions.set(fd, 0);
    return fd;
  }

  read(/** @type {number} */ fd, /** @type {number} */ size) {
    const from = this.positions.get(fd) ?? this.run.needsCold('a file descriptor of its own');
    const data = this.run.input.subarray(from, from + size);
    this.positions.set(fd, from + data.length);
    return data;
  }

  reader(/** @type {number} */ fd, /** @type {Options} */ options) {
    const stream = new Readable({
      highWaterMark: CHUNK,
      encoding: encodingOf(options),
      read: () => {
        this.run.loop.schedule(() => {
          const data = this.read(fd, CHUNK);
          stream.push(data.length > 0 ? data : null);
        }, [], 0);
      },
    });
    return Object.assign(stream, { fd });
  }

  writer(/** @type {number} */ fd) {
    const stream = new Writable({
      highWaterMark: 1 << 30,
      decodeStrings: false,
      write: (data, encoding, done) => {
        this.run.write(fd, typeof data === 'string' && encoding !== 'utf8' ? Buffer.from(data, encoding) : data);
        done();
      },
    });
    return Object.assign(stream, { fd });
  }

  /** What a candidate gets for node:fs. It cannot change a file, so nothing leaks to the next. */
  fs() {
    const { run } = this;
    /** @type {(file: unknown, data: string | Uint8Array, ...more: unknown[]) => number} */
    const write = (file, data, ...more) => {
      if (more.some((option) => !/^utf-?8$/i.test(`${option}`))) run.needsCold('options when writing');
      const size = Buffer.byteLength(data);
      run.write(OUTPUTS.get(file) ?? run.needsCold('writing to a file'), data);
      return size;
    };
    const open = (/** @type {string} */ file) => (STDIN_PATHS.includes(file) ? this.open() : run.needsCold('a file that it opens'));
    return {
      __proto__: REST_OF_FS,
      existsSync: fs.existsSync,
      openSync: open,
      writeSync: write,
      writeFileSync: write,
      appendFileSync: write,
      createReadStream: (/** @type {string} */ file, /** @type {Options} */ options) => this.reader(open(file), options),
      readFileSync: (/** @type {string | number} */ file, /** @type {Options} */ options) => {
        if (typeof file !== 'number' && !STDIN_PATHS.includes(file)) return fs.readFileSync(file, options);
        const data = typeof file === 'number' ? this.read(file, Infinity) : run.input;
        const encoding = encodingOf(options);
        return encoding ? data.toString(encoding) : Buffer.from(data);
      },
      /** @type {(fd: number, into: Uint8Array, offset?: unknown, length?: number, position?: number | null) => number} */
      readSync: (fd, into, offset = 0, length = into.length - Number(offset), position = null) => {
        if (typeof offset !== 'number' || (position ?? -1) !== -1) return run.needsCold('options of fs.readSync');
        return this.read(fd, length).copy(into, offset);
      },
    };
  }
}

module.exports = { Stdio };
