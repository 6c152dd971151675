// The sockets of the entry for Node, against a peer that goes silent.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { test } from "node:test";
import { promisify } from "node:util";

import { WebSocketServer } from "ws";

import { connect } from "../src/node.js";

const ENTRY = new URL("../src/node.js", import.meta.url);
const EXIT_MS = 10_000;

/** Serves a login and the first read of chat, and then reads nothing more. Gives the options to connect with. */
async function failingServer(t) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("connection", (socket) => {
    t.after(() => socket.terminate());
    socket.on("message", (message) => {
      const { type, requestId } = JSON.parse(message);
      socket.send(JSON.stringify({ type, requestId, payload: { uid: "ann", messages: [], cursor: 0, latestId: 0 } }));
      if (type === "chat:history") socket.pause();
    });
  });
  t.after(() => server.close());
  await once(server, "listening");
  return { url: `ws://127.0.0.1:${server.address().port}`, credential: { deviceSecret: "secret" } };
}

test("Node exits after a close that the server never answers", async (t) => {
  const options = JSON.stringify(await failingServer(t));
  const game = `import { connect } from "${ENTRY}"; (await connect(${options})).close();`;
  await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", game], { timeout: EXIT_MS });
});

test("an idle socket is probed by TCP", async (t) => {
  const setKeepAlive = t.mock.method(Socket.prototype, "setKeepAlive");
  (await connect(await failingServer(t))).close();
  assert.ok(setKeepAlive.mock.calls.some((call) => call.arguments[0] === true));
});
