// The map line's packets, version 2. INT and FLOAT are little-endian, and all else is big-endian.

import { Reader, Writer } from "./bytes.js";
import { FRAME_CODES, KEY_CODES } from "./vocabulary.js";

/** @import { Frame } from "../socket.js" */

const MAGIC = 0x4e58_0002;
const MAX_LIST_DEPTH = 16;

const KEY_REQUEST_ID = 0xf2;
const KEY_FRAME_TYPE = 0xf3;

const NULL = 0x00;
const INT = 0x01;
const FLOAT = 0x02;
const STRING = 0x03;
const STRING32 = 0x04;
const LIST = 0x05;
const POS = 0x06;
const EMPTY_STRING = 0x07;
const TYPE_CODE = 0x08;
const TRUE = 0xf0;
const FALSE = 0xf1;

const FRAME_NAMES = new Map([...FRAME_CODES].map(([name, code]) => [code, name]));
const KEY_NAMES = new Map([...KEY_CODES].map(([name, code]) => [code, name]));

const toUtf8 = new TextEncoder();
const fromUtf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * A client's packet, which holds exactly one frame.
 * @param {Frame} frame
 */
export function encode({ type, requestId, payload }) {
  const fields = Object.entries(payload)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ code: codeOf(KEY_CODES, key), value }));
  if (requestId !== undefined) fields.unshift({ code: KEY_REQUEST_ID, value: requestId });

  const body = new Writer().u16(fields.length + 1);
  body.u16(KEY_FRAME_TYPE).u8(TYPE_CODE).u8(codeOf(FRAME_CODES, type));
  for (const { code, value } of fields) writeValue(body.u16(code), value);
  const bytes = body.finish();
  return new Writer().u32(MAGIC).u32(1).u32(bytes.length).bytes(bytes).finish();
}

/**
 * @param {Map<string, number>} codes
 * @param {string} name
 */
function codeOf(codes, name) {
  const code = codes.get(name);
  if (code === undefined) throw new TypeError(`the map line has no code for ${name}`);
  return code;
}

/**
 * @param {Writer} out
 * @param {any} value
 */
function writeValue(out, value) {
  if (value === null) out.u8(NULL);
  else if (typeof value === "boolean") out.u8(value ? TRUE : FALSE);
  else if (Number.isSafeInteger(value)) out.u8(INT).i64le(value);
  else if (typeof value === "number") out.u8(FLOAT).f64le(value);
  else if (typeof value === "string") writeString(out, toUtf8.encode(value));
  else if (Array.isArray(value)) {
    out.u8(LIST).u32(value.length);
    for (const element of value) writeValue(out, element);
  } else if (Number.isInteger(value?.x) && Number.isInteger(value.y)) out.u8(POS).u16(value.x).u16(value.y);
  else throw new TypeError(`the map line cannot carry this ${typeof value}`);
}

/**
 * @param {Writer} out
 * @param {Uint8Array} bytes
 */
function writeString(out, bytes) {
  if (bytes.length === 0) out.u8(EMPTY_STRING);
  else if (bytes.length <= 0xff) out.u8(STRING).u8(bytes.length).bytes(bytes);
  else out.u8(STRING32).u32(bytes.length).bytes(bytes);
}

/**
 * Frames and keys that a newer server has added are passed over.
 * @param {ArrayBuffer} message
 * @returns {Frame[]}
 * @throws {RangeError} If the packet is malformed.
 */
export function decode(message) {
  const packet = new Reader(new Uint8Array(message));
  if (packet.u32() !== MAGIC) throw new RangeError("the packet is not of version 2");
  const frames = [];
  for (let left = packet.u32(); left > 0; left--) {
    const frame = readFrame(new Reader(packet.bytes(packet.u32())));
    if (frame) frames.push(frame);
  }
  return frames;
}

/**
 * @param {Reader} body
 * @returns {Frame | undefined}
 */
function readFrame(body) {
  /** @type {Frame["payload"]} */
  const payload = {};
  let type, requestId;
  for (let left = body.u16(); left > 0; left--) {
    const code = body.u16();
    const value = readValue(body, 0);
    const key = KEY_NAMES.get(code);
    if (code === KEY_FRAME_TYPE) type = FRAME_NAMES.get(value);
    else if (code === KEY_REQUEST_ID) requestId = value;
    else if (key) payload[key] = value;
  }
  return type ? { type, requestId, payload } : undefined;
}

/**
 * @param {Reader} input
 * @param {number} depth
 * @returns {any}
 */
function readValue(input, depth) {
  const tag = input.u8();
  switch (tag) {
    case NULL:
      return null;
    case TRUE:
    case FALSE:
      return tag === TRUE;
    case INT:
      return input.i64le();
    case FLOAT:
      return input.f64le();
    case POS:
      return { x: input.i16(), y: input.i16() };
    case TYPE_CODE:
      return input.u8();
    case EMPTY_STRING:
      return "";
    case STRING:
    case STRING32:
      return fromUtf8.decode(input.bytes(tag === STRING ? input.u8() : input.u32()));
    case LIST: {
      if (depth === MAX_LIST_DEPTH) throw new RangeError(`lists may nest at most ${MAX_LIST_DEPTH} deep`);
      const elements = [];
      for (let left = input.u32(); left > 0; left--) elements.push(readValue(input, depth + 1));
      return elements;
    }
    default:
      throw new RangeError(`unknown value type ${tag}`);
  }
}
