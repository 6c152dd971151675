import assert from "node:assert/strict";
import { test } from "node:test";

import { decode, encode } from "../src/codec/binary.js";
import { FRAME_CODES, KEY_CODES } from "../src/codec/vocabulary.js";

const SEED = 20_260_101;

function randomFrames(count) {
  let state = SEED;
  const below = (bound) => (state = (state * 48_271) % 0x7fff_ffff) % bound;
  const pick = (choices) => choices[below(choices.length)];
  const listOf = (length, make) => Array.from({ length }, make);
  const value = (depth) =>
    pick([
      () => pick([null, true, false, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER]),
      () => below(2 ** 30) - 2 ** 29,
      () => below(1000) + 0.25,
      () => "a".repeat(pick([0, 1, 255, 256])),
      () => listOf(below(90), () => pick(["z", "é", "傻", "🗡", "\ufeff"])).join(""),
      () => ({ x: below(65_536) - 32_768, y: below(65_536) - 32_768 }),
      () => listOf(depth < 3 ? below(4) : 0, () => value(depth + 1)),
    ])();
  return listOf(count, () => ({
    type: pick([...FRAME_CODES.keys()]),
    requestId: pick([undefined, String(below(1000))]),
    payload: Object.fromEntries(listOf(below(6), () => [pick([...KEY_CODES.keys()]), value(0)])),
  }));
}

test("the protocol's example is encoded byte for byte", () => {
  const packet = Buffer.from(encode({ type: "auth", payload: { token: "abc" } }));
  assert.equal(packet.toString("hex"), "4e580002000000010000000d000200f3081000080303616263");
});

test("any frame survives a round trip", () => {
  for (const frame of randomFrames(2000)) assert.deepEqual(decode(encode(frame).buffer), [frame]);
});

test("a packet that is cut anywhere is refused", () => {
  for (const packet of randomFrames(40).map(encode)) {
    for (const length of packet.keys()) assert.throws(() => decode(packet.slice(0, length).buffer), RangeError);
  }
});
