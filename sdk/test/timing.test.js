// What takes seconds or minutes to happen, and so is tested on a scripted server and clock.

import assert from "node:assert/strict";
import { test } from "node:test";

import { record } from "./players.js";
import { inTurn, outcomeOf, scriptedClient } from "./scripted.js";

const UNAVAILABLE = { code: 503, message: "unavailable" };
const UNKNOWN = { code: 503, message: "outcome_unknown" };
const OK = { code: "ok" };
const HELLO = { scope: "world", content: "Hello" };

const message = (id) => ({ id, fromUid: "bob" });
const page = (...ids) => ({ messages: ids.map(message), cursor: ids.at(-1), latestId: ids.at(-1), more: false, gap: false });
const ids = (messages) => messages.map(({ id }) => id);

test("after a 503, a purchase is repeated under its key, and chat only if it surely was not sent", async (t) => {
  const [ann, server] = await scriptedClient(t);
  server.answers["auction:buy"] = inTurn(UNAVAILABLE, UNKNOWN, OK);
  server.answers["chat:send"] = inTurn(UNAVAILABLE, UNKNOWN, OK);
  const calls = [ann.auction.buy({ auctionId: "auc-1", price: 1 }), ann.chat.send(HELLO)].map(outcomeOf);
  await server.pass(2_000);
  assert.deepEqual([await calls[0], (await calls[1]).reason], [OK, "outcome_unknown"]);
  const [first, ...repeats] = server.sent("auction:buy");
  assert.deepEqual(repeats, [first, first]);
  assert.equal(server.sent("chat:send").length, 2);
});

test("a call that runs out of time says whether any try may have been done", async (t) => {
  const [ann, server] = await scriptedClient(t, { timeoutMs: 5_000 });
  server.answers["mail:claim"] = inTurn(UNKNOWN, UNAVAILABLE);
  server.answers["quest:claim"] = inTurn(UNAVAILABLE);
  const calls = [ann.mail.claim({ mailId: "mail-1" }), ann.quest.claim({ questId: "wolves" })].map(outcomeOf);
  await server.pass(5_000);
  const [mail, quest] = await Promise.all(calls);
  assert.deepEqual([mail.reason, quest.reason], ["outcome_unknown", "unavailable"]);
  assert.equal(mail.opKey, server.sent("mail:claim")[0].opKey);
});

test("15 s without an answer is a break, and the call goes on over a new socket", async (t) => {
  const [ann, server] = await scriptedClient(t);
  const statuses = record(ann, "status");
  server.answers["mail:claimAll"] = inTurn(undefined, OK);
  const claim = ann.mail.claimAll();
  await server.pass(14_900);
  assert.deepEqual(statuses, []);
  await server.pass(1_000);
  assert.deepEqual(await claim, OK);
  assert.deepEqual(statuses[0], { line: "json", state: "reconnecting", code: 1006, reason: "no_answer" });
  assert.deepEqual(server.sent("auth")[1], { resumeToken: "resume" });
});

test("a broken line is tried for reconnectForMs, and then its calls fail", async (t) => {
  const [ann, server] = await scriptedClient(t, { reconnectForMs: 20_000 });
  const statuses = record(ann, "status");
  server.isDown = true;
  server.cut();
  const call = outcomeOf(ann.friend.list());
  await server.pass(19_900);
  assert.equal(statuses.at(-1).state, "reconnecting");
  await server.pass(5_200);
  assert.deepEqual(statuses.at(-1), { line: "json", state: "closed", code: 1006, reason: "unavailable" });
  assert.equal((await call).reason, "closed");
});

test("a reconnectForMs of 0 means never", async (t) => {
  const [ann, server] = await scriptedClient(t, { reconnectForMs: 0 });
  const statuses = record(ann, "status");
  server.cut(1012, "reconnect");
  await server.pass(1_000);
  assert.deepEqual(statuses, [{ line: "json", state: "closed", code: 1012, reason: "reconnect" }]);
});

test("a line that ends in an outage does not blame the login", async (t) => {
  const [ann, server] = await scriptedClient(t, { reconnectForMs: 1_000 });
  const statuses = record(ann, "status");
  server.answers.auth = () => UNKNOWN;
  server.cut();
  await server.pass(5_000);
  assert.deepEqual([statuses.at(-1).state, statuses.at(-1).code], ["closed", 1006]);
});

test("a refused resume token is not tried again", async (t) => {
  const [ann, server] = await scriptedClient(t);
  const statuses = record(ann, "status");
  server.answers.auth = () => ({ code: 403, message: "banned" });
  server.cut();
  await server.pass(10_000);
  assert.deepEqual(statuses.at(-1), { line: "json", state: "closed", code: 1008, reason: "banned" });
  assert.equal(server.sockets.length, 2);
});

test("an outage that outlasts several reads of the history loses no chat", async (t) => {
  const [ann, server] = await scriptedClient(t, { timeoutMs: 1_000 });
  const [messages, gaps] = [record(ann, "chat:message"), record(ann, "chat:gap")];
  server.answers["chat:history"] = () => UNAVAILABLE;
  server.push("chat:resync", {});
  server.push("chat:message", message(2));
  await server.pass(20_000);
  server.answers["chat:history"] = () => page(1, 2);
  await server.pass(6_000);
  assert.deepEqual([ids(messages), gaps], [[1, 2], []]);
});

test("a history that cannot be read is a gap, and chat goes on", async (t) => {
  const [ann, server] = await scriptedClient(t);
  const [messages, gaps] = [record(ann, "chat:message"), record(ann, "chat:gap")];
  server.answers["chat:history"] = () => ({ code: 500, message: "internal error" });
  server.push("chat:resync", {});
  server.push("chat:message", message(2));
  await server.pass(5_000);
  assert.deepEqual([ids(messages), gaps], [[2], [{ after: 0 }]]);
});

test("the cursor stops where a listener closes the client", async (t) => {
  const [ann, server] = await scriptedClient(t);
  const messages = record(ann, "chat:message");
  ann.on("chat:message", () => ann.close());
  server.answers["chat:history"] = () => page(1, 2, 3);
  server.push("chat:resync", {});
  await server.pass(100);
  assert.deepEqual([ids(messages), ann.chatCursor], [[1], 1]);
});

test("a close from onFrame leaves the session as it was", async (t) => {
  const [ann, server] = await scriptedClient(t, { onFrame: ({ type }) => type === "mail:new" && ann.close() });
  const statuses = record(ann, "status");
  server.push("mail:new", { mailId: "mail-1" });
  assert.deepEqual([ann.resumeToken, statuses.map(({ state }) => state)], ["resume", ["closed"]]);
});
