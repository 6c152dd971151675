/** Beyond this, the oldest event that is held is dropped. */
const MAX_HELD_EVENTS = 10_000;

/** A client's listeners. Events are held until `release`, since nobody can listen before `connect` returns. */
export class Listeners {
  /** @type {Map<string, Set<(payload: any) => void>>} */
  #byType = new Map();
  /** @type {[string, unknown][] | undefined} */
  #held = [];

  /**
   * @param {string} type
   * @param {(payload: any) => void} listener
   */
  add(type, listener) {
    const listeners = this.#byType.get(type) ?? new Set();
    this.#byType.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /**
   * @param {string} type
   * @param {unknown} payload
   */
  emit(type, payload) {
    if (!this.#held) return this.#deliver(type, payload);
    if (this.#held.push([type, payload]) > MAX_HELD_EVENTS) this.#held.shift();
  }

  release() {
    for (const [type, payload] of this.#held ?? []) this.#deliver(type, payload);
    this.#held = undefined;
  }

  /**
   * @param {string} type
   * @param {unknown} payload
   */
  #deliver(type, payload) {
    for (const listener of [...(this.#byType.get(type) ?? [])]) callIsolated(listener, payload);
  }
}

/**
 * Calls the game's code. What it throws is reported as uncaught, without cutting the SDK's own work short.
 * @template Value
 * @param {(value: Value) => void} listener
 * @param {Value} value
 */
export function callIsolated(listener, value) {
  try {
    listener(value);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
