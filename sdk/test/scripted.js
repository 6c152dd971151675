// A server that a test scripts frame by frame, on a clock that the test moves.

import { setImmediate as settle } from "node:timers/promises";

import { connect } from "../src/index.js";

const TICK_MS = 50;
const NO_CHAT = { messages: [], cursor: 0, latestId: 0, more: false, gap: false };

/** Logs a client in. `server.answers[type]` gives a reply's payload, or nothing for silence. */
export async function scriptedClient(t, options) {
  let now = 0;
  t.mock.timers.enable({ apis: ["setTimeout"] });
  t.mock.method(performance, "now", () => now);
  const server = {
    isDown: false,
    sockets: [],
    requests: [],
    answers: { auth: () => ({ uid: "ann", resumeToken: "resume" }), "chat:history": () => NO_CHAT },
    sent: (wanted) => server.requests.filter(({ type }) => type === wanted).map(({ payload }) => payload),
    push: (type, payload) => server.sockets.at(-1).receive({ type, payload }),
    cut: (code = 1006, reason = "") => server.sockets.at(-1).onclose({ code, reason }),
    async pass(ms) {
      await settle();
      for (const end = now + ms; now < end; await settle()) {
        now += TICK_MS;
        t.mock.timers.tick(TICK_MS);
      }
    },
  };

  class WebSocket {
    constructor() {
      server.sockets.push(this);
      queueMicrotask(() => (server.isDown ? this.onclose({ code: 1006, reason: "" }) : this.onopen()));
    }

    send(message) {
      const { type, requestId, payload } = JSON.parse(message);
      server.requests.push({ type, payload });
      const reply = server.answers[type]?.(payload);
      if (reply) queueMicrotask(() => this.receive({ type: "reply", requestId, payload: reply }));
    }

    receive(frame) {
      this.onmessage({ data: JSON.stringify(frame) });
    }

    close() {}
  }

  const client = await connect({ url: "ws://scripted", credential: { deviceSecret: "secret" }, WebSocket, ...options });
  t.after(() => client.close());
  await server.pass(TICK_MS);
  return [client, server];
}

/** Answers with each reply in turn, and then always with the last. */
export function inTurn(...replies) {
  return () => (replies.length > 1 ? replies.shift() : replies[0]);
}

/** The call's reply or its error. */
export const outcomeOf = (call) => call.catch((error) => error);
