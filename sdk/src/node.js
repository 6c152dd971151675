// The entry for Node, whose version 20 has no WebSocket of its own.

import WebSocket from "ws";

import { connect as connectWith } from "./index.js";

export * from "./index.js";

export function connect(options) {
  return connectWith({ WebSocket, ...options });
}
