// The entry for Node, whose version 20 has no WebSocket of its own.

import WebSocket from "ws";

import { connect as connectWith } from "./index.js";

export * from "./index.js";

/** By default, `ws` keeps the process alive for 30 s after a close that is never answered. */
const CLOSE_MS = 2_000;
/** The protocol has no heartbeat, so without TCP's a client that only listens would never notice a dead server. */
const KEEPALIVE_MS = 30_000;

class NodeSocket extends WebSocket {
  /** @param {string} url */
  constructor(url) {
    super(url, { closeTimeout: CLOSE_MS });
    this.once("upgrade", ({ socket }) => socket.setKeepAlive(true, KEEPALIVE_MS));
  }
}

/** @type {typeof connectWith} */
export function connect(options) {
  return connectWith({ ...options, WebSocket: options.WebSocket ?? NodeSocket });
}
