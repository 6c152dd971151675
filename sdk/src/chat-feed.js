import { backoffMs, pause } from "./backoff.js";
import { isTransient } from "./error.js";

/** @import { Listeners } from "./listeners.js" */
/** @import { ChatMessage, chat } from "./requests/chat.js" */

const PAGE_MESSAGES = 200;
/** Beyond this, held pushes are dropped and read from the history instead. */
const MAX_HELD_MESSAGES = 1_000;
/** After this many reads that failed for another cause than an outage, the feed tells of a gap and goes on. */
const MAX_FAILED_READS = 3;

/** Emits others' chat once and in order, filling in from the history what the socket missed. */
export class ChatFeed {
  #history;
  #listeners;
  #closed;
  #ownUid = "";
  /** The history is read from here. */
  #cursor = 0;
  /** A push up to here is a repeat. It lags the cursor at the start, when older pushes may be on their way. */
  #emittedUpTo = 0;
  /** @type {ChatMessage[] | undefined} */
  #held = [];
  #isBehind = false;

  /**
   * @param {ReturnType<typeof chat>["history"]} history
   * @param {Listeners} listeners
   * @param {AbortSignal} closed
   */
  constructor(history, listeners, closed) {
    this.#history = history;
    this.#listeners = listeners;
    this.#closed = closed;
  }

  get cursor() {
    return this.#cursor;
  }

  /**
   * @param {string} ownUid
   * @param {number} [cursor] By default the newest message.
   */
  async start(ownUid, cursor) {
    this.#ownUid = ownUid;
    if (cursor === undefined) {
      const { latestId } = await this.#history({ limit: 1 });
      const firstPushed = this.#held?.[0]?.id ?? Infinity;
      this.#cursor = Math.min(latestId, firstPushed - 1);
    } else {
      this.#cursor = this.#emittedUpTo = cursor;
      this.#isBehind = true;
    }
    this.#readThenRelease();
  }

  /** @param {ChatMessage} message */
  receive(message) {
    if (!this.#held) return this.#emit(message);
    if (this.#held.push(message) > MAX_HELD_MESSAGES) {
      this.#held = [];
      this.#isBehind = true;
    }
  }

  catchUp() {
    this.#isBehind = true;
    if (this.#held) return;
    this.#held = [];
    this.#readThenRelease();
  }

  async #readThenRelease() {
    for (let failures = 0, faults = 0; this.#isBehind && !this.#closed.aborted; ) {
      this.#isBehind = false;
      try {
        await this.#readToEnd();
      } catch (error) {
        if (this.#closed.aborted) return;
        this.#isBehind = isTransient(error) || ++faults < MAX_FAILED_READS;
        if (this.#isBehind) await pause(backoffMs(++failures), this.#closed);
        else this.#listeners.emit("chat:gap", { after: this.#cursor });
      }
    }
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const message of held) this.#emit(message);
  }

  async #readToEnd() {
    for (let more = true, hasToldOfGap = false; more; ) {
      const after = this.#cursor;
      const page = await this.#history({ after, limit: PAGE_MESSAGES });
      if (page.gap && !hasToldOfGap) this.#listeners.emit("chat:gap", { after });
      hasToldOfGap ||= page.gap;
      for (const message of page.messages) this.#emit(message);
      this.#closed.throwIfAborted();
      this.#cursor = this.#emittedUpTo = Math.max(this.#cursor, page.cursor);
      more = page.more;
    }
  }

  /** @param {ChatMessage} message */
  #emit(message) {
    // A listener may close the client and save the cursor, which must then stand still.
    if (this.#closed.aborted || message.id <= this.#emittedUpTo) return;
    this.#emittedUpTo = message.id;
    this.#cursor = Math.max(this.#cursor, message.id);
    // The history has the player's own messages, which are never pushed.
    if (message.fromUid !== this.#ownUid) this.#listeners.emit("chat:message", message);
  }
}
