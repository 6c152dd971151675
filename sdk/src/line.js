import { backoffMs, pause } from "./backoff.js";
import { NythrosError, isTransient, localError } from "./error.js";
import { Pacer } from "./pacer.js";
import { CLOSE_AUTH_FAILED, CLOSE_BROKEN, CLOSE_NORMAL, Socket } from "./socket.js";

/** @import { FrameRate } from "./pacer.js" */
/** @import { LineName, Status } from "./pushes.js" */
/** @import { Ending, Frame, Transport } from "./socket.js" */

/** @typedef {{ url: string, auth: object }} Ticket Where to connect, and the payload of `auth`. */
/** @typedef {Transport & { frameRate: FrameRate, reconnectForMs: number }} LineSettings */

/**
 * @typedef {object} LineOwner
 * @property {() => Promise<Ticket>} nextTicket
 * @property {(welcome: any) => void} onWelcome
 * @property {(frame: Frame) => void} onPush
 * @property {(status: Status) => void} onStatus
 */

const MAX_QUEUED_REQUESTS = 256;
/** A timer set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A socket that ends sooner than this counts as a failure, so that the back-off keeps growing. */
const STEADY_MS = 5_000;
/** Refusals of a map login that a new token, or another channel, can cure. */
const PASSING_REFUSALS = ["invalid", "expired", "replayed", "map_mismatch", "draining", "map_full"];

/** One line, across the sockets that carry it. Requests wait here for a socket, and for their turn. */
export class Line {
  #name;
  #settings;
  #owner;
  #pacer;
  #closing = new AbortController();
  /** @type {Socket | undefined} */
  #socket;
  /** @type {Set<{ start: (socket: Socket) => void, reject: (error: Error) => void, timer: number }>} */
  #queue = new Set();
  /** @type {number | undefined} */
  #turnTimer;
  #failures = 0;
  /** @type {((error: Error) => void) | undefined} */
  #abandonLogin;

  /**
   * @param {LineName} name
   * @param {LineSettings} settings
   * @param {LineOwner} owner
   */
  constructor(name, settings, owner) {
    this.#name = name;
    this.#settings = settings;
    this.#owner = owner;
    this.#pacer = new Pacer(settings.frameRate);
  }

  /** Aborts when the line closes for good. */
  get closed() {
    return this.#closing.signal;
  }

  /**
   * The first login is tried once, so that a wrong address or password shows at once.
   * @param {Ticket} ticket
   */
  async open(ticket) {
    try {
      await this.#logIn(ticket);
    } catch (error) {
      this.#giveUp(error);
      throw error;
    }
  }

  /**
   * Runs `use` when there is a socket and it may send a frame, in the order of asking.
   * @template Result
   * @param {number} deadline On the clock of `performance.now()`.
   * @param {(socket: Socket) => Result | Promise<Result>} use
   * @returns {Promise<Result>}
   */
  inTurn(deadline, use) {
    return new Promise((resolve, reject) => {
      this.closed.throwIfAborted();
      if (this.#queue.size === MAX_QUEUED_REQUESTS) {
        throw localError("queue_full", `${MAX_QUEUED_REQUESTS} requests are waiting already`);
      }
      const timer = setTimeout(() => {
        this.#queue.delete(request);
        reject(localError("timeout", "the request could not be sent in time"));
      }, Math.min(deadline - performance.now(), LONGEST_TIMER_MS));
      const run = async (/** @type {Socket} */ socket) => use(socket);
      const request = { start: (/** @type {Socket} */ socket) => resolve(run(socket)), reject, timer };
      this.#queue.add(request);
      this.#drain();
    });
  }

  /** @param {{ code: number, reason: string }} [ending] */
  close({ code, reason } = { code: CLOSE_NORMAL, reason: "bye" }) {
    if (this.closed.aborted) return;
    const error = localError("closed", `the ${this.#name} line is closed: ${reason}`);
    this.#closing.abort(error);
    this.#abandonLogin?.(error);
    this.#socket?.close();
    clearTimeout(this.#turnTimer);
    for (const { reject, timer } of this.#queue) {
      clearTimeout(timer);
      reject(error);
    }
    this.#queue.clear();
    this.#owner.onStatus({ line: this.#name, state: "closed", code, reason });
  }

  #drain() {
    clearTimeout(this.#turnTimer);
    for (const request of this.#queue) {
      if (!this.#socket?.isLoggedIn) return;
      const waitMs = this.#pacer.take();
      if (waitMs > 0) {
        this.#turnTimer = setTimeout(() => this.#drain(), waitMs);
        return;
      }
      this.#queue.delete(request);
      clearTimeout(request.timer);
      request.start(this.#socket);
    }
  }

  /**
   * @param {Ticket} ticket
   * @returns {Promise<void>}
   */
  #logIn(ticket) {
    return new Promise((resolve, reject) => {
      this.closed.throwIfAborted();
      this.#abandonLogin = reject;
      /** @type {number | undefined} */
      let welcomedAt;
      this.#socket = new Socket(this.#name, this.#settings, ticket, {
        onPush: this.#owner.onPush,
        onWelcome: (welcome) => {
          welcomedAt = performance.now();
          resolve();
          this.#owner.onWelcome(welcome);
          this.#owner.onStatus({ line: this.#name, state: "connected" });
          this.#drain();
        },
        onEnd: (ending) => {
          if (welcomedAt === undefined) return reject(ending.refusal ?? unreachable(ticket.url));
          if (performance.now() - welcomedAt > STEADY_MS) this.#failures = 0;
          if (isFinal(ending)) this.close(ending);
          else this.#reconnect(ending);
        },
      });
    });
  }

  /** @param {Ending} ending */
  async #reconnect({ code, reason }) {
    if (this.#settings.reconnectForMs === 0) return this.close({ code, reason });
    this.#owner.onStatus({ line: this.#name, state: "reconnecting", code, reason });
    const deadline = performance.now() + this.#settings.reconnectForMs;
    for (;;) {
      await pause(backoffMs(this.#failures++), this.closed);
      if (this.closed.aborted) return;
      try {
        return await this.#logIn(await this.#owner.nextTicket());
      } catch (error) {
        if (!mayPass(error) || performance.now() > deadline) return this.#giveUp(error);
      }
    }
  }

  /** @param {unknown} error */
  #giveUp(error) {
    const reason = error instanceof NythrosError ? error.reason : "unavailable";
    this.close({ code: mayPass(error) ? CLOSE_BROKEN : CLOSE_AUTH_FAILED, reason });
  }
}

/** @param {string} url */
function unreachable(url) {
  return new NythrosError(503, "unavailable", `could not log in at ${url}: the connection failed`);
}

/**
 * A goodbye, a fault that would recur, or a session that somebody ended on purpose.
 * @param {Ending} ending
 */
function isFinal({ code }) {
  return [CLOSE_NORMAL, 1002, 1009].includes(code) || code >= 4000;
}

/**
 * Whether a login that failed so could succeed later.
 * @param {unknown} error
 */
function mayPass(error) {
  if (!(error instanceof NythrosError)) return false;
  return isTransient(error) || error.code === 500 || PASSING_REFUSALS.includes(error.reason);
}
