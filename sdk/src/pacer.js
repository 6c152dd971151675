/** @typedef {{ perSecond: number, burst: number }} FrameRate */

/** The share of the server's burst that is used. The rest absorbs frames that the network bunches up. */
const BURST_SHARE = 0.75;

/** A token bucket that mirrors the server's limit on a socket's frames. */
export class Pacer {
  #perMs;
  #capacity;
  #tokens;
  #filledAt = performance.now();

  /** @param {FrameRate} rate */
  constructor({ perSecond, burst }) {
    this.#perMs = perSecond / 1000;
    this.#tokens = this.#capacity = Math.max(1, burst * BURST_SHARE);
  }

  /** Takes a turn and returns 0, or returns the milliseconds until there is one. */
  take() {
    if (this.#perMs === 0) return 0;
    const now = performance.now();
    this.#tokens = Math.min(this.#capacity, this.#tokens + (now - this.#filledAt) * this.#perMs);
    this.#filledAt = now;
    if (this.#tokens < 1) return Math.ceil((1 - this.#tokens) / this.#perMs);
    this.#tokens -= 1;
    return 0;
  }
}
