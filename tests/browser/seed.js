// A small world with something on every page of the console.

import { randomUUID } from "node:crypto";

export const HOSTILE_NAME = "<img src=x onerror=alert(1)>";
export const HOSTILE_TITLE = "<script>alert(2)</script><b>Hi</b>";

/** Returns the listing through which 1001 sold a sword to 1002, and the mail that brought it. */
export async function seed(realm) {
  const { call } = realm;
  const apply = (method, request) => call(method, { op_key: randomUUID(), ...request });
  const sell = (item_id, count, price) =>
    apply("auction.v1.AuctionService/Sell", { uid: "1001", item_id, count, price });
  async function trade(item_id, count, price) {
    const { auction_id } = await sell(item_id, count, price);
    const { mail_id } = await apply("auction.v1.AuctionService/Buy", { uid: "1002", auction_id, price });
    return { auction_id, mail_id };
  }

  for (const [uid, name, score] of [
    ["1001", "Alder", 1840],
    ["1002", "Briar", 2210],
    ["1003", HOSTILE_NAME, 975],
  ]) {
    await call("profile.v1.ProfileService/SetName", { uid, name });
    await apply("leaderboard.v1.LeaderboardService/Report", { board_id: "arena", uid, score });
  }
  await call("friend.v1.FriendService/Apply", { uid: "1003", target_uid: "1001" });
  await call("friend.v1.FriendService/Accept", { uid: "1001", target_uid: "1003" });
  await call("guild.v1.GuildService/Create", { uid: "1001", guild_id: "wardens", name: "The Wardens" });
  await apply("mail.v1.MailService/Send", { to_uid: "1003", title: HOSTILE_TITLE, body: HOSTILE_NAME });

  const items = [
    { item_id: "sword", count: 1 },
    { item_id: "potion", count: 40 },
  ];
  await apply("ledger.v1.InventoryService/Grant", { uid: "1001", items, reason: "Starter kit" });
  await apply("ledger.v1.LedgerService/Deposit", { uid: "1002", amount: 12_000 });
  // Together these pass 2^53, where a double would round the supply.
  for (const [uid, amount] of [
    ["1002", Number.MAX_SAFE_INTEGER],
    ["1003", 2],
  ]) {
    await apply("ledger.v1.LedgerService/Deposit", { uid, amount, currency: "gem" });
  }
  for (const price of [40, 52, 46, 70, 64]) await trade("potion", 2, price);
  await sell("potion", 5, 175);
  const sword = await trade("sword", 1, 900);
  await until(async () => (await call("mail.v1.MailService/Count", { uid: "1002" })).total === 6);
  await apply("mail.v1.MailService/Claim", { uid: "1002", mail_id: sword.mail_id });
  return sword;
}

async function until(condition) {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${condition}`);
  }
}
