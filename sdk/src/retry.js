// Which requests are sent again, and when.

import { backoffMs, pause } from "./backoff.js";
import { NythrosError, invalidArgument, isTransient, outcomeUnknown } from "./error.js";

/** @import { Line } from "./line.js" */

/** @typedef {(payload?: any) => Promise<any>} Method */

/**
 * @typedef {object} Methods Makes the method for a type of request, according to what a repeat of it would do.
 * @property {(type: string) => Method} repeatable Nothing more, so it is sent until it is answered.
 * @property {(type: string) => Method} keyed Nothing more under the same op key, which it is given.
 * @property {(type: string) => Method} once Perhaps harm, so it is sent again only if it surely was not done.
 */

/** A limit that outlasts this many waits is not the one on frames, and the player should hear of it. */
const MAX_RATE_LIMITED_RETRIES = 4;

/**
 * @param {() => Line} currentLine
 * @param {number} timeoutMs After this, a call starts no new try.
 * @returns {Methods}
 */
export function methodsOn(currentLine, timeoutMs) {
  /** @type {(type: string, payload: object, mayRepeat: boolean) => Promise<any>} */
  const call = async (type, payload, mayRepeat) =>
    persist(currentLine(), performance.now() + timeoutMs, type, snapshot(payload), mayRepeat);
  return {
    repeatable: (type) => (payload) => call(type, payload, true),
    once: (type) => (payload) => call(type, payload, false),
    keyed: (type) => async (payload) => {
      const opKey = payload?.opKey ?? drawOpKey();
      try {
        return await call(type, { ...payload, opKey }, true);
      } catch (error) {
        if (error instanceof NythrosError) error.opKey = opKey;
        throw error;
      }
    },
  };
}

/**
 * @param {Line} line
 * @param {number} deadline
 * @param {string} type
 * @param {object} payload
 * @param {boolean} mayRepeat
 */
async function persist(line, deadline, type, payload, mayRepeat) {
  let mayBeDone = false;
  let timesLimited = 0;
  for (let failures = 0; ; failures++) {
    try {
      return await line.inTurn(deadline, (socket) => socket.ask(type, payload));
    } catch (error) {
      if (!(error instanceof NythrosError) || isVerdict(error)) throw error;
      const isUnknown = error.reason === "outcome_unknown";
      mayBeDone ||= isUnknown;
      const isWorthRepeating =
        error.code === 429 ? timesLimited++ < MAX_RATE_LIMITED_RETRIES : isUnknown ? mayRepeat : error.code === 503;
      const waitMs = backoffMs(failures);
      if (!isWorthRepeating || performance.now() + waitMs > deadline) {
        // A later try's "not done" says nothing of an earlier one. A copy, since `closed` errors are shared.
        if (mayBeDone) throw outcomeUnknown(`${type} may have been done: ${error.message}`);
        throw new NythrosError(error.code, error.reason, error.message);
      }
      await pause(waitMs, line.closed);
    }
  }
}

/**
 * Whether the server judged the request, as against not getting to it.
 * @param {NythrosError} error
 */
function isVerdict(error) {
  return !isTransient(error) && error.code !== 500 && error.code !== "closed";
}

/**
 * Every try must be the same, whatever the caller does to its object meanwhile. Not `structuredClone`, which
 * refuses the proxies that UI frameworks keep their state in.
 * @param {object | undefined} payload
 */
function snapshot(payload) {
  try {
    return JSON.parse(JSON.stringify({ ...payload }));
  } catch (error) {
    throw invalidArgument(error);
  }
}

/** Not `crypto.randomUUID`, which a page served over plain HTTP lacks. */
function drawOpKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
