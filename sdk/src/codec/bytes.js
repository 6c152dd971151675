// Cursors over bytes. Numbers are big-endian unless their method's name ends in `le`.

export class Reader {
  #bytes;
  #view;
  #offset = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  u8() {
    return this.#view.getUint8(this.#advance(1));
  }

  u16() {
    return this.#view.getUint16(this.#advance(2));
  }

  i16() {
    return this.#view.getInt16(this.#advance(2));
  }

  u32() {
    return this.#view.getUint32(this.#advance(4));
  }

  /** Exact, since the server keeps every count below 2^53. */
  i64le() {
    return Number(this.#view.getBigInt64(this.#advance(8), true));
  }

  f64le() {
    return this.#view.getFloat64(this.#advance(8), true);
  }

  /** @param {number} length */
  bytes(length) {
    const start = this.#advance(length);
    return this.#bytes.subarray(start, start + length);
  }

  /** @param {number} length */
  #advance(length) {
    const start = this.#offset;
    this.#offset += length;
    if (this.#offset > this.#bytes.length) throw new RangeError("the packet is cut short");
    return start;
  }
}

export class Writer {
  /** @type {number[]} */
  #bytes = [];
  #scratch = new DataView(new ArrayBuffer(8));

  /** @param {number} value */
  u8(value) {
    this.#bytes.push(value & 0xff);
    return this;
  }

  /** @param {number} value A negative one is written as an i16. */
  u16(value) {
    return this.u8(value >> 8).u8(value);
  }

  /** @param {number} value */
  u32(value) {
    return this.u16(value >>> 16).u16(value);
  }

  /** @param {number} value */
  i64le(value) {
    this.#scratch.setBigInt64(0, BigInt(value), true);
    return this.bytes(new Uint8Array(this.#scratch.buffer));
  }

  /** @param {number} value */
  f64le(value) {
    this.#scratch.setFloat64(0, value, true);
    return this.bytes(new Uint8Array(this.#scratch.buffer));
  }

  /** @param {Uint8Array} bytes */
  bytes(bytes) {
    for (const byte of bytes) this.#bytes.push(byte);
    return this;
  }

  finish() {
    return Uint8Array.from(this.#bytes);
  }
}
