// One run of a candidate on one input: its output, and how it ended.
'use strict';

const { Buffer } = require('node:buffer');
const { inspect } = require('node:util');
const { Loop } = require('./loop.js');

// Thrown to unwind a candidate that has ended. It may catch this, but nothing
// that it does afterwards counts.
const ENDED = Object.freeze({});
const MAX_STDERR = 1 << 14;

let output = Buffer.alloc(0);

class Run {
  /** The run in progress, or the last one. @type {Run} */
  static latest;

  loop = new Loop();
  /** An exit status, "timeout", "build", "cold" or "departed". @type {string | undefined} */
  status;
  stderr = '';
  written = 0;
  /** The size of output at which darn is next asked; 0 while it is as expected. */
  askAt = 0;

  /**
   * @param {Buffer} input
   * @param {Buffer} expected
   * @param {number} maxOutput
   * @param {string} mode
   * @param {(output: Buffer) => boolean} isDoomed
   */
  constructor(input, expected, maxOutput, mode, isDoomed) {
    Run.latest = this;
    this.input = input;
    this.expected = expected;
    this.maxOutput = maxOutput;
    this.hasty = mode === 'hasty';
    this.quick = this.hasty || mode === 'quick';
    this.isDoomed = isDoomed;
    // The margin lets a character that straddles the limit be written.
    if (output.length < maxOutput + 4) output = Buffer.allocUnsafeSlow(maxOutput + 4);
  }

  stdout() {
    return output.subarray(0, this.written);
  }

  /** @returns {never} */
  end(/** @type {string | number} */ status) {
    this.status ??= `${status}`;
    throw ENDED;
  }

  /** Hands the candidate over to a real process. @returns {never} */
  needsCold(/** @type {string} */ feature) {
    if (this.status === undefined) this.stderr = `the program uses ${feature}, which the warm JavaScript process does not imitate`;
    return this.end('cold');
  }

  /** Records an uncaught exception. */
  crash(/** @type {any} */ error) {
    if (this.status !== undefined) return;
    this.status = '1';
    // Formatting a stack costs more than most runs.
    if (this.quick) this.stderr += error?.code === 'ERR_ASSERTION' ? 'assertion failed' : 'uncaught exception';
    else this.stderr += inspect(error);
  }

  write(/** @type {number} */ fd, /** @type {string | Uint8Array} */ data) {
    if (this.status !== undefined) throw ENDED;
    if (fd === 2) {
      this.stderr += typeof data === 'string' ? data : Buffer.from(data).toString();
      if (this.stderr.length > 2 * MAX_STDERR) this.stderr = this.stderr.slice(-MAX_STDERR);
      return;
    }
    const from = this.written;
    this.written += typeof data === 'string' ? output.write(data, from) : Buffer.from(data).copy(output, from);
    if (this.written > this.maxOutput) this.end(0);
    if (!this.quick || this.expected.length === 0 || this.written < this.askAt) return;
    if (this.askAt === 0 && this.isExpected(from)) return;
    if (this.hasty) this.end('departed');
    this.askAt = 2 * this.written;
    if (this.isDoomed(this.stdout())) this.end(0);
  }

  isExpected(/** @type {number} */ from) {
    for (let i = from; i < this.written; i++) {
      if (output[i] !== this.expected[i]) return false;
    }
    return true;
  }
}

/** Returns a prototype for imitations of real, which sends a run cold if it uses a member that they lack. */
function restOf(/** @type {string} */ name, /** @type {object} */ real) {
  return new Proxy({}, {
    get: (plain, key, receiver) =>
      key in real && !(key in plain) ? Run.latest.needsCold(`${name}.${String(key)}`) : Reflect.get(plain, key, receiver),
  });
}

module.exports = { Run, restOf };
