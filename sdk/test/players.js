// Clients for tests, and ways to wait for what they hear.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import WebSocket from "ws";

import { connect } from "../src/node.js";

const WAIT_MS = 60_000;
const POLL_MS = 20;

/** Waits until `check` gives something truthy, and returns that. */
export async function until(check) {
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`never came true: ${check}`);
}

/** A new guest, who leaves when the test ends. */
export async function guest(t, realm, options = {}) {
  const client = await connect({ url: realm.gatewayUrl, credential: { deviceSecret: randomUUID() }, ...options });
  t.after(() => client.close());
  return client;
}

/** The list of a type's payloads, which grows as they come. */
export function record(client, type) {
  const payloads = [];
  client.on(type, (payload) => payloads.push(payload));
  return payloads;
}

export function grant(realm, { uid }, item_id, count) {
  return realm.call("ledger.v1.InventoryService/Grant", { op_key: randomUUID(), uid, items: [{ item_id, count }] });
}

export async function coinsOf(client) {
  return (await client.economy.holdings()).balances.find(({ itemId }) => itemId === "coin").count;
}

/** A network that can go down, and that loses the messages for which `loses` is true. */
export function faultyNetwork() {
  const sockets = [];
  const network = {
    isDown: false,
    loses: () => false,
    cut: () => sockets.forEach((socket) => socket.terminate()),
    inject: (frame) => sockets[0].emit("message", Buffer.from(JSON.stringify(frame)), false),
    WebSocket: class extends WebSocket {
      constructor(url) {
        super(url);
        sockets.push(this);
        if (network.isDown) this.terminate();
      }

      emit(event, ...details) {
        return event === "message" && network.loses(String(details[0])) ? false : super.emit(event, ...details);
      }
    },
  };
  return network;
}
