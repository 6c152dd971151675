import * as binary from "./codec/binary.js";
import * as json from "./codec/json.js";
import { failureIn, invalidArgument, outcomeUnknown } from "./error.js";
import { callIsolated } from "./listeners.js";

/** @import { NythrosError } from "./error.js" */
/** @import { LineName } from "./pushes.js" */

/** @typedef {{ type: string, requestId?: string, payload: Record<string, any> }} Frame */
/** @typedef {Frame & { line: LineName, direction: "sent" | "received" }} ObservedFrame */

/**
 * @typedef {object} Ending
 * @property {number} code
 * @property {string} reason
 * @property {NythrosError} [refusal] The server's answer to a login that failed.
 */

/**
 * @typedef {object} Transport
 * @property {new (url: string) => any} WebSocket
 * @property {(frame: ObservedFrame) => void} [onFrame]
 */

/**
 * @typedef {object} SocketEvents
 * @property {(welcome: any) => void} onWelcome
 * @property {(frame: Frame) => void} onPush
 * @property {(ending: Ending) => void} onEnd Called once, unless `close` comes first.
 */

/** The protocol has no heartbeat, so an answer that takes this long is the sign of a dead connection. */
const ANSWER_MS = 15_000;

export const CLOSE_NORMAL = 1000;
export const CLOSE_BROKEN = 1006;
export const CLOSE_AUTH_FAILED = 1008;
const CLOSE_PROTOCOL_ERROR = 1002;

/** One WebSocket: it logs in, and pairs requests with their replies. */
export class Socket {
  #line;
  #codec;
  #onFrame;
  #events;
  /** @type {WebSocket} */
  #webSocket;
  #loginTimer;
  #isLoggedIn = false;
  #isOver = false;
  #lastRequestId = 0;
  /** @type {Map<string, { resolve: (payload: any) => void, reject: (error: Error) => void, timer: number }>} */
  #unanswered = new Map();

  /**
   * @param {LineName} line
   * @param {Transport} transport
   * @param {{ url: string, auth: object }} ticket
   * @param {SocketEvents} events
   */
  constructor(line, { WebSocket, onFrame }, { url, auth }, events) {
    this.#line = line;
    this.#codec = line === "map" ? binary : json;
    this.#onFrame = onFrame;
    this.#events = events;
    try {
      this.#webSocket = new WebSocket(url);
    } catch (error) {
      throw invalidArgument(error);
    }
    this.#webSocket.binaryType = "arraybuffer";
    this.#webSocket.onopen = () => this.tell("auth", auth);
    this.#webSocket.onmessage = ({ data }) => this.#read(data);
    this.#webSocket.onclose = ({ code, reason }) => this.#end({ code, reason });
    // A close follows every error, but `ws` throws one that has no handler.
    this.#webSocket.onerror = () => {};
    this.#loginTimer = this.#endUnlessAnswered();
  }

  get isLoggedIn() {
    return this.#isLoggedIn;
  }

  /**
   * Sends a frame that has no reply.
   * @param {string} type
   * @param {object} payload
   */
  tell(type, payload) {
    this.#write({ type, payload });
  }

  /**
   * @param {string} type
   * @param {object} payload
   * @returns {Promise<any>}
   */
  ask(type, payload) {
    const requestId = String(++this.#lastRequestId);
    return new Promise((resolve, reject) => {
      this.#write({ type, requestId, payload });
      if (this.#isOver) throw outcomeUnknown("the socket closed before the reply");
      this.#unanswered.set(requestId, { resolve, reject, timer: this.#endUnlessAnswered() });
    });
  }

  close() {
    this.#isOver = true;
    this.#isLoggedIn = false;
    clearTimeout(this.#loginTimer);
    this.#webSocket.close(CLOSE_NORMAL);
    for (const { reject, timer } of this.#unanswered.values()) {
      clearTimeout(timer);
      reject(outcomeUnknown("the socket closed before the reply"));
    }
    this.#unanswered.clear();
  }

  /** @param {Ending} ending */
  #end(ending) {
    if (this.#isOver) return;
    this.close();
    this.#events.onEnd(ending);
  }

  #endUnlessAnswered() {
    return setTimeout(() => this.#end({ code: CLOSE_BROKEN, reason: "no_answer" }), ANSWER_MS);
  }

  /** @param {Frame} frame */
  #write(frame) {
    let message;
    try {
      message = this.#codec.encode(frame);
    } catch (error) {
      throw invalidArgument(error);
    }
    this.#webSocket.send(message);
    this.#observe("sent", frame);
  }

  /** @param {any} message */
  #read(message) {
    let frames;
    try {
      frames = this.#codec.decode(message);
    } catch {
      return this.#end({ code: CLOSE_PROTOCOL_ERROR, reason: "protocol_error" });
    }
    for (const frame of frames) {
      if (!this.#isOver) this.#observe("received", frame);
      // Checked again, since the observer may have closed the socket.
      if (this.#isOver) return;
      if (this.#isLoggedIn) this.#dispatch(frame);
      else this.#finishLogin(frame);
    }
  }

  /** @param {Frame} frame */
  #finishLogin(frame) {
    const refusal = failureIn(frame);
    if (refusal) return this.#end({ code: CLOSE_AUTH_FAILED, reason: refusal.reason, refusal });
    clearTimeout(this.#loginTimer);
    this.#isLoggedIn = true;
    this.#events.onWelcome(frame.payload);
  }

  /** @param {Frame} frame */
  #dispatch(frame) {
    // The JSON line answers in order, so the error for a request whose id it could not read is the oldest's.
    const [oldest] = this.#line === "json" && frame.type === "error" ? this.#unanswered.keys() : [];
    const requestId = frame.requestId ?? oldest ?? "";
    const request = this.#unanswered.get(requestId);
    if (!request) return this.#events.onPush(frame);
    this.#unanswered.delete(requestId);
    clearTimeout(request.timer);
    const failure = failureIn(frame);
    if (failure) return request.reject(failure);
    request.resolve(frame.payload);
    // The world's replies are also its news: whoever draws it needs a hit, whoever asked for it.
    if (this.#line === "map") this.#events.onPush(frame);
  }

  /**
   * @param {ObservedFrame["direction"]} direction
   * @param {Frame} frame
   */
  #observe(direction, frame) {
    if (this.#onFrame) callIsolated(this.#onFrame, { line: this.#line, direction, ...frame });
  }
}
