import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before, test } from "node:test";

import { startRealm } from "../../tests/browser/realm.js";
import { NythrosError } from "../src/node.js";
import { coinsOf, grant, guest, record, until } from "./players.js";

let realm;
before(async () => (realm = await startRealm()));
after(() => realm?.stop());

const pair = (t, options) => Promise.all([guest(t, realm, options), guest(t, realm)]);

test("a refused login carries its code", async (t) => {
  const login = guest(t, realm, { credential: { username: "1001", password: "wrong" } });
  await assert.rejects(login, (error) => error instanceof NythrosError && error.code === 401);
  await assert.rejects(guest(t, realm, { mapId: "nowhere" }), { code: 400, reason: "invalid_argument" });
  await assert.rejects(guest(t, realm, { url: "not an address" }), { reason: "invalid_argument" });
});

test("a request that the server cannot read is refused at once, and its neighbours are served", async (t) => {
  const [ann, bob] = await pair(t);
  const statuses = record(ann, "status");
  for (const body of ["🗡".slice(0, 1), "x".repeat(1_100_000)]) {
    const calls = [ann.friend.list(), ann.mail.send({ toUid: bob.uid, body })];
    const [listed, sent] = await Promise.allSettled(calls);
    assert.equal(listed.status, "fulfilled");
    assert.match(sent.reason.reason, /^(invalid_argument|rate_limited)$/);
  }
  assert.ok(statuses.every(({ state }) => state === "connected"));
});

test("a payload may be a framework's reactive object, and may change after the call", async (t) => {
  const frames = [];
  const [ann, bob] = await pair(t, { mapId: "map-2", onFrame: (frame) => frames.push(frame) });
  await ann.mail.send(new Proxy({ toUid: bob.uid, title: "Hi" }, {}));
  await assert.rejects(ann.economy.deposit({ count: 1n }), { reason: "invalid_argument" });

  const step = { dx: 1 };
  const moves = Array.from({ length: 18 }, () => ann.world.move(step));
  step.dx = 0;
  await Promise.all(moves);
  assert.ok(frames.every(({ type, payload }) => type !== "move" || payload.dx === 1));
});

test("an account is named, given a password and logged out", async (t) => {
  const ann = await guest(t, realm, { mapId: "map-1" });
  const statuses = record(ann, "status");
  await ann.account.rename({ name: " Ann " });
  assert.equal(ann.name, "Ann");
  assert.equal((await ann.account.find({ name: "Ann" })).uid, ann.uid);
  await ann.account.link({ username: "ann", password: "first secret" });
  const { resumeToken } = await ann.account.password({ oldPassword: "first secret", newPassword: "next secret" });
  assert.equal(ann.resumeToken, resumeToken);
  await ann.quest.talk({ npcId: "npc-elder" });
  assert.ok(statuses.every(({ state }) => state === "connected"));

  await ann.account.logout();
  await until(() => statuses.some(({ line, code }) => line === "json" && code === 4005));
  await assert.rejects(ann.friend.list(), { reason: "closed" });
});

test("friends, teams, guilds and their chat", async (t) => {
  const [ann, bob] = await pair(t);
  const heard = ["friend:notify", "team:notify", "guild:notify", "chat:message"].map((type) => record(bob, type));
  await ann.friend.apply({ targetUid: bob.uid });
  await bob.friend.accept({ targetUid: ann.uid });
  assert.deepEqual((await ann.friend.list()).uids, [bob.uid]);

  await assert.rejects(ann.chat.send({ scope: "team", content: "Hi" }), { code: 404, reason: "not_in_team" });
  const { teamId } = await ann.team.invite({ targetUid: bob.uid });
  await bob.team.accept({ teamId });
  assert.equal((await bob.team.info()).leaderUid, ann.uid);

  await ann.guild.create({ guildId: "wardens" });
  await bob.guild.apply({ guildId: "wardens" });
  await ann.guild.approve({ guildId: "wardens", targetUid: bob.uid, accept: true });
  assert.deepEqual((await bob.guild.info()).roles, ["leader", "member"]);

  await ann.chat.send({ scope: "guild", content: "Hi" });
  await until(() => heard.every((pushes) => pushes.length > 0));
  const firsts = heard.map(([first]) => first.type ?? first.content);
  assert.deepEqual(firsts, ["applied", "invited", "approved", "Hi"]);
});

test("a sword is sold, bought, claimed and worn", async (t) => {
  const [bob, ann] = await pair(t, { mapId: "map-1" });
  const [mails, sales, changes] = [record(bob, "mail:new"), record(ann, "auction:notify"), record(bob, "economy:changed")];
  await grant(realm, ann, "sword", 1);
  const { auctionId } = await ann.auction.sell({ itemId: "sword", count: 1, price: 70 });
  await assert.rejects(bob.auction.buy({ auctionId, price: 70 }), { code: "insufficient_balance" });
  const deposit = { count: 100, opKey: randomUUID() };
  await Promise.all([bob.economy.deposit(deposit), bob.economy.deposit(deposit)]);
  const { mailId } = await bob.auction.buy({ auctionId, price: 70 });
  await until(async () => (await bob.mail.count()).total === 1);
  assert.deepEqual((await bob.mail.claim({ mailId })).attachments, [{ itemId: "sword", count: 1 }]);
  assert.deepEqual((await bob.economy.equip({ itemId: "sword" })).equipment, { weapon: "sword" });
  assert.deepEqual([await coinsOf(ann), await coinsOf(bob)], [70, 30]);
  await until(() => sales[0]?.type === "sold" && changes.length > 0);
  assert.deepEqual(mails, [{ mailId }]);
});

test("a slime is killed and looted, and its quest claimed", async (t) => {
  const ann = await guest(t, realm, { mapId: "dungeon-A" });
  const types = ["entity_enter", "combat:hit", "drop:spawned", "item:added", "quest:progress", "error"];
  const [entered, hits, drops, added, progress, errors] = types.map((type) => record(ann, type));
  await until(() => entered.some(({ id }) => id === "monster-1"));
  await assert.rejects(ann.world.revive(), { reason: "not_ready" });
  await ann.world.move({ dx: 10_000 });
  assert.equal((await until(() => errors[0])).code, 403);

  await ann.world.move({ dx: 15, dy: 15 });
  const attack = () => ann.world.attack({ targetId: "monster-1" }).catch((error) => assert.equal(error.reason, "cooldown"));
  await until(async () => (await attack())?.hp === 0);
  assert.ok(hits.some(({ attackerId, hp }) => attackerId === ann.entityId && hp === 0));
  assert.deepEqual([await ann.world.pickup({ dropId: drops[0].dropId })], added);

  await until(() => progress.some(({ questId }) => questId === "daily_slime"));
  assert.deepEqual((await ann.quest.claim({ questId: "daily_slime" })).rewards, [{ itemId: "coin", count: 500 }]);
});

test("a player enters, changes and leaves maps", async (t) => {
  const ann = await guest(t, realm);
  for (const mapId of ["map-1", "map-2"]) {
    await ann.map.enter({ mapId });
    assert.equal(ann.location.mapId, mapId);
    await ann.quest.talk({ npcId: "npc-elder" });
  }
  ann.map.leave();
  await assert.rejects(ann.world.move({ dx: 1 }), { reason: "not_on_map" });
});

test("a map that is left while it is being entered stays left", async (t) => {
  const ann = await guest(t, realm);
  const entering = ann.map.enter({ mapId: "map-1" });
  ann.map.leave();
  await assert.rejects(entering, { reason: "closed" });

  await ann.map.enter({ mapId: "map-1" });
  await ann.account.link({ username: "leaver", password: "first secret" });
  const changing = ann.account.password({ oldPassword: "first secret", newPassword: "next secret" });
  ann.map.leave();
  await changing;
  assert.equal(ann.location, undefined);
});

test("a game server of one's own gets an unspent token, and its pushes are heard", async (t) => {
  const ann = await guest(t, realm);
  const { token, map } = await ann.map.admission({ mapId: "map-1" });
  assert.deepEqual([map.mapId, ann.location], ["map-1", undefined]);
  assert.equal((await realm.call("auth.v1.TokenService/Spend", { token, scope: "map" })).claims.uid, ann.uid);
  await ann.map.join(map);
  await ann.chat.send({ scope: "channel", content: "Hi" });

  const raids = record(ann, "raid:begun");
  await realm.call("delivery.v1.PushService/Push", { uid: ann.uid, type: "raid:begun", payload_json: '{"wave":1}' });
  assert.deepEqual(await until(() => raids[0]), { wave: 1 });
});

test("a leaderboard is read", async (t) => {
  const ann = await guest(t, realm);
  const report = { op_key: randomUUID(), board_id: "arena", uid: ann.uid, score: 7 };
  await realm.call("leaderboard.v1.LeaderboardService/Report", report);
  assert.deepEqual((await ann.leaderboard.top({ boardId: "arena", n: 3 })).scores, [7]);
  await assert.rejects(ann.leaderboard.guild({ boardId: "arena" }), { reason: "not_in_guild" });
});

test("a burst beyond the frame limit is paced, or else repeated", async (t) => {
  for (const frameRate of [undefined, { perSecond: 0, burst: 0 }]) {
    let wasLimited = false;
    const ann = await guest(t, realm, { frameRate, onFrame: ({ payload }) => (wasLimited ||= payload.code === 429) });
    await Promise.all(Array.from({ length: 25 }, () => ann.economy.deposit({ count: 1 })));
    assert.equal(await coinsOf(ann), 25);
    if (!frameRate) assert.equal(wasLimited, false);
  }
});

test("a call without a time limit waits for its turn", async (t) => {
  const ann = await guest(t, realm, { timeoutMs: Infinity });
  await Promise.all(Array.from({ length: 18 }, () => ann.friend.list()));
});

test("the queue is bounded", async (t) => {
  const ann = await guest(t, realm);
  const calls = Promise.allSettled(Array.from({ length: 300 }, () => ann.friend.list()));
  ann.close();
  assert.equal((await calls).at(-1).reason.reason, "queue_full");
});
