import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before, test } from "node:test";

import { startRealm } from "../../tests/browser/realm.js";
import { coinsOf, faultyNetwork, grant, guest, record, until } from "./players.js";

let realm;
before(async () => (realm = await startRealm({ split: true })));
after(() => realm?.stop());

const contents = (messages) => messages.map(({ content }) => content);

async function faultyGuest(t, options) {
  const network = faultyNetwork();
  return [await guest(t, realm, { WebSocket: network.WebSocket, ...options }), network];
}

test("chat that was missed comes once and in order, and the map line returns", async (t) => {
  const bob = await guest(t, realm, { mapId: "map-2" });
  const [ann, network] = await faultyGuest(t, { mapId: "map-2" });
  const [messages, gaps, statuses] = ["chat:message", "chat:gap", "status"].map((type) => record(ann, type));
  const say = (content) => bob.chat.send({ scope: "channel", content });
  await say("1");
  await until(() => messages.length === 1);
  await ann.chat.send({ scope: "channel", content: "her own" });
  network.isDown = true;
  network.cut();
  for (const content of ["2", "3"]) await say(content);
  network.isDown = false;
  await until(() => statuses.filter(({ state }) => state === "connected").length === 4);
  for (const content of ["4", "5"]) await say(content);
  await until(() => messages.at(-1).content === "5");
  assert.deepEqual([contents(messages), gaps], [["1", "2", "3", "4", "5"], []]);
  await ann.quest.talk({ npcId: "npc-elder" });
});

test("chat:resync fills in a lost push", async (t) => {
  const [[ann, network], bob] = [await faultyGuest(t), await guest(t, realm)];
  const messages = record(ann, "chat:message");
  network.loses = (message) => message.includes('"chat:message"');
  await bob.chat.send({ scope: "private", targetUid: ann.uid, content: "lost" });
  network.inject({ type: "chat:resync", payload: {} });
  await until(() => messages.length > 0);
  assert.deepEqual(contents(messages), ["lost"]);
});

test("chat starts now, though the newest message is from a blocked player", async (t) => {
  const credential = { deviceSecret: randomUUID() };
  const [earlier, bob, pest] = [await guest(t, realm, { credential }), await guest(t, realm), await guest(t, realm)];
  const tell = (sender, content) => sender.chat.send({ scope: "private", targetUid: earlier.uid, content });
  await tell(bob, "old");
  await tell(pest, "spam");
  await earlier.friend.block({ targetUid: pest.uid });

  const [ann, network] = await faultyGuest(t, { credential });
  const messages = record(ann, "chat:message");
  network.inject({ type: "chat:resync", payload: {} });
  await tell(bob, "new");
  await until(() => messages.at(-1)?.content === "new");
  assert.deepEqual(contents(messages), ["new"]);
});

test("catching up brings nothing from before the login, though the player has joined a group since", async (t) => {
  const bob = await guest(t, realm);
  await bob.guild.join({ guildId: "talkative" });
  await bob.chat.send({ scope: "guild", content: "old" });

  const [ann, network] = await faultyGuest(t);
  const messages = record(ann, "chat:message");
  await ann.guild.join({ guildId: "talkative" });
  network.inject({ type: "chat:resync", payload: {} });
  await bob.chat.send({ scope: "guild", content: "new" });
  await until(() => messages.at(-1)?.content === "new");
  assert.deepEqual(contents(messages), ["new"]);
});

test("a saved cursor brings what came since, and tells of a gap", async (t) => {
  const [ann, bob] = [await guest(t, realm), await guest(t, realm)];
  await Promise.all([ann, bob].map((player) => player.guild.join({ guildId: "passing" })));
  const { id: chatCursor } = await bob.chat.send({ scope: "guild", content: "seen" });
  await bob.chat.send({ scope: "guild", content: "forfeited" });
  await ann.guild.leave({ guildId: "passing" });
  ann.close();
  await bob.chat.send({ scope: "private", targetUid: ann.uid, content: "kept", keep: true });

  const again = await guest(t, realm, { credential: { resumeToken: ann.resumeToken }, chatCursor });
  const [messages, gaps] = [record(again, "chat:message"), record(again, "chat:gap")];
  await until(() => messages.length > 0);
  assert.deepEqual([contents(messages), gaps], [["kept"], [{ after: chatCursor }]]);
});

test("a request that is not safe to repeat is not repeated", async (t) => {
  const [ann, network] = await faultyGuest(t);
  network.loses = (message) => message.includes('"send"') && (network.cut(), true);
  await assert.rejects(ann.chat.send({ scope: "world", content: "once" }), { reason: "outcome_unknown" });
  assert.deepEqual(contents((await ann.chat.history({ scope: "world" })).messages), ["once"]);
});

test("a login elsewhere ends the session for good", async (t) => {
  const credential = { deviceSecret: randomUUID() };
  const statuses = record(await guest(t, realm, { credential }), "status");
  await guest(t, realm, { credential });
  await until(() => statuses.length === 2);
  assert.deepEqual(statuses[1], { line: "json", state: "closed", code: 4001, reason: "logged_in_elsewhere" });
});

test("a ban ends both lines for good", async (t) => {
  const ann = await guest(t, realm, { mapId: "map-1" });
  const statuses = record(ann, "status");
  await realm.call("moderation.v1.ModerationService/Ban", { uid: ann.uid });
  await until(() => statuses.length === 4);
  const endings = statuses.slice(2).map(({ state, code }) => `${state} ${code}`);
  assert.deepEqual(endings, ["closed 4004", "closed 4004"]);
});

for (const moment of ["request", "reply"]) {
  test(`a purchase happens once though the edge is killed at its ${moment}`, async (t) => {
    const { port } = new URL(realm.gatewayUrl);
    const { pid } = (await realm.processes()).find(({ address }) => address?.endsWith(`:${port}`));
    let isKilled = false;
    const killOnce = () => !isKilled && (isKilled = process.kill(pid, "SIGKILL"));
    const opKeys = [];
    const onFrame = ({ type, payload }) => {
      if (type !== "auction:buy") return;
      opKeys.push(payload.opKey);
      if (moment === "request") killOnce();
    };
    const [[bob, network], ann] = [await faultyGuest(t, { onFrame, timeoutMs: 120_000 }), await guest(t, realm)];
    // The first try's reply never arrives, however fast it was.
    network.loses = (message) => message.includes('"auction:buy"') && opKeys.length === 1 && (killOnce(), true);
    await grant(realm, ann, "sword", 1);
    await bob.economy.deposit({ count: 200 });
    const { auctionId } = await ann.auction.sell({ itemId: "sword", count: 1, price: 70 });

    const { mailId } = await bob.auction.buy({ auctionId, price: 70 });

    assert.ok(isKilled && opKeys.length > 1);
    assert.equal(new Set(opKeys).size, 1);
    assert.deepEqual([await coinsOf(ann), await coinsOf(bob)], [70, 130]);
    await until(async () => (await bob.mail.count()).total > 0);
    assert.deepEqual((await bob.mail.list()).mailIds, [mailId]);
  });
}
