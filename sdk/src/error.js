/** @import { Frame } from "./socket.js" */

/** For the codes whose message may be a sentence. */
const REASON_OF_SENTENCE = new Map([
  [400, "invalid_argument"],
  [401, "unauthenticated"],
  [403, "permission_denied"],
  [404, "unknown_type"],
]);

/** Why a call or a login failed. Branch on `reason`. */
export class NythrosError extends Error {
  name = "NythrosError";
  /**
   * Set on a value-moving call. After `outcome_unknown`, call again with it to learn the outcome.
   * @type {string | undefined}
   */
  opKey;

  /**
   * @param {number | string} code
   * @param {string} reason
   * @param {string} message
   * @param {{ note?: string, until?: number }} [facts]
   */
  constructor(code, reason, message, { note, until } = {}) {
    super(message);
    /** As the server sent it: a number such as 404, or in the economy and in combat a word. */
    this.code = code;
    /** Always a word, such as `insufficient_balance` or `target_offline`. */
    this.reason = reason;
    /** The operator's words on a ban or a mute. */
    this.note = note;
    /** When a ban or a mute ends, in Unix milliseconds, or 0 for never. */
    this.until = until;
  }
}

/**
 * A failure that the SDK found by itself. The request was not done.
 * @param {"closed" | "timeout" | "queue_full" | "not_on_map" | "invalid_argument"} reason
 * @param {string} message
 */
export function localError(reason, message) {
  return new NythrosError(reason, reason, message);
}

/** @param {unknown} cause What the platform or a codec threw at the game's value. */
export function invalidArgument(cause) {
  return localError("invalid_argument", /** @type {Error} */ (cause).message);
}

/** @param {string} message */
export function outcomeUnknown(message) {
  return new NythrosError(503, "outcome_unknown", message);
}

/**
 * Whether the server or the line was too busy or away, so that the same request could succeed later.
 * @param {unknown} error
 */
export function isTransient(error) {
  return error instanceof NythrosError && [429, 503, "timeout", "queue_full"].includes(error.code);
}

/**
 * The failure that a frame reports, if any. Of all frames, only failures have a `code` other than "ok".
 * @param {Frame} frame
 */
export function failureIn({ payload }) {
  const { code, reason, message = reason } = payload;
  if (code === undefined || code === "ok") return undefined;
  return new NythrosError(code, reason ?? reasonOf(code, message), message, payload);
}

/**
 * @param {number | string} code
 * @param {string} message
 */
function reasonOf(code, message) {
  if (typeof code === "string") return code;
  // Only these two codes have short sentences that are not reasons.
  const reasonLike = code === 400 || code === 401 ? /^[a-z]+(_[a-z]+)+$/ : /^[a-z]+([_ ][a-z]+){0,3}$/;
  return reasonLike.test(message) ? message.replaceAll(" ", "_") : (REASON_OF_SENTENCE.get(code) ?? "unknown");
}
