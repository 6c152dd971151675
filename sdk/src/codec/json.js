// The JSON line's messages, of one frame each.

/** @import { Frame } from "../socket.js" */

/** @param {Frame} frame */
export function encode(frame) {
  return JSON.stringify(frame);
}

/**
 * @param {string} message
 * @returns {Frame[]}
 */
export function decode(message) {
  const { type, requestId, payload } = JSON.parse(message);
  // The protocol may write an empty payload as `[]`.
  return [{ type, requestId: requestId ?? undefined, payload: { ...payload } }];
}
