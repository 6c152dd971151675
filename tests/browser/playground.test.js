// The playground, as a newcomer plays it: two tabs in Chromium against a real realm. The tests are one
// story, and run in order.

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";

import { launchChromium } from "./chromium.js";
import { attack, button, entry, guide, hasCoins, map, nameOf, openPlayground, panel, sees } from "./playing.js";
import { startRealm } from "./realm.js";

const HOSTILE = `<img src=x onerror="alert(1)"><b>hi</b>`;
const HOSTILE_NAME = "<i>Ann</i>";

let realm, browser, seller, buyer;
const problems = [];

before(async () => {
  realm = await startRealm();
  browser = await launchChromium();
  seller = await openPlayground(browser, realm, problems);
});

afterEach(() => assert.deepEqual(problems.splice(0), []));

after(async () => {
  await browser?.close();
  await realm?.stop();
});

test("the checklist leads from the slime to a trade between two tabs", async () => {
  await attack(seller, "Slime");
  await button(map(seller), "Sword").click();
  await button(guide(seller), "Open the market").click();
  await button(seller, "Sell").click();

  const opened = seller.context().waitForEvent("page");
  await guide(seller).getByRole("link", { name: "Open a second tab" }).click();
  buyer = await opened;
  await button(guide(buyer), "Get free coins").click();
  await button(guide(buyer), "Open the market").click();
  await button(entry(buyer, "Sword"), "Buy").click();
  await button(guide(buyer), "Open the mail").click();
  await button(buyer, "Claim").click();

  for (const page of [buyer, seller]) await guide(page).getByText("Your first trade is done").waitFor();
  await hasCoins(seller, "100");
  await hasCoins(buyer, "900");
  const bag = await panel(buyer, "Bag");
  await button(entry(bag, "Sword"), "Equip").click();
  await button(bag, "Unequip").waitFor();
  await map(buyer).getByTitle("of 130 hit points").waitFor();
});

test("a lot can be bid on", async () => {
  await seller.bringToFront();
  await button(map(seller), "Bone").click();
  const stall = await panel(seller, "Market");
  await stall.getByLabel("Bids from").fill("10");
  await button(stall, "Sell").click();
  await button(await panel(buyer, "Market"), "Bid 10").click();
  await hasCoins(buyer, "890");
  await stall.getByText("top bid 10").waitFor();
});

test("hostile names and chat stay text", async () => {
  await seller.bringToFront();
  await seller.getByTitle("Change your name").click();
  await seller.getByRole("dialog").getByRole("textbox").fill(HOSTILE_NAME);
  await button(seller, "Rename").click();
  const chat = await panel(seller, "Chat");
  await chat.getByLabel("Message").fill(HOSTILE);
  await button(chat, "Send").click();
  await sees(await panel(buyer, "Chat"), HOSTILE);
  await sees(map(buyer), HOSTILE_NAME);
  await buyer.locator(".wire li", { hasText: "chat:message" }).waitFor();
  assert.equal(await buyer.locator("img, i").count(), 0);
});

test("two players form a team, a guild and a friendship", async () => {
  const buyerName = await nameOf(buyer);
  const team = await panel(seller, "Team");
  await button(team, "Invite").click();
  await button(await panel(buyer, "Team"), "Accept").click();
  await entry(team, buyerName).getByText("Member").waitFor();

  const guild = await panel(seller, "Guild");
  await guild.getByLabel("Guild name").fill("Slime guild");
  await button(guild, "Found").click();
  await button(guild, "Leave").waitFor();
  await button(await panel(buyer, "Guild"), "Apply").click();
  await button(guild, "Accept").click();
  await buyer.getByRole("heading", { name: "Slime guild" }).waitFor();

  const friends = await panel(seller, "Friends");
  await button(friends, "Add friend").click();
  await button(await panel(buyer, "Friends"), "Accept").click();
  await sees(entry(friends, buyerName), "online");
});

test("they part again", async () => {
  const team = await panel(seller, "Team");
  await button(team, "Kick").click();
  await (await panel(buyer, "Team")).getByText("You are in no team").waitFor();

  const guild = await panel(buyer, "Guild");
  await button(guild, "Leave").click();
  await button(guild, "Apply").click();
  await button(await panel(seller, "Guild"), "Decline").click();
  await button(seller, "Decline").waitFor({ state: "detached" });

  const friends = await panel(seller, "Friends");
  await button(friends, "Remove").click();
  await sees(friends, "No friends yet.");
});

test("the chat opens at its newest message", async () => {
  await panel(buyer, "Bag");
  for (let count = 1; count <= 30; count++) {
    await realm.call("chat.v1.ChatService/Broadcast", { content: `Notice ${count}` });
  }
  await buyer.getByText("Notice 30", { exact: true }).waitFor({ state: "attached" });
  await panel(buyer, "Chat");
  await buyer.waitForFunction(() => globalThis.document.querySelector(".messages").scrollTop > 0);
});

test("a gift shows its words beside its goods, and loot does not change what is about to be sold", async () => {
  const { uid } = await realm.call("profile.v1.ProfileService/FindByName", { name: await nameOf(buyer) });
  const stacks = (...ids) => ids.map((item_id) => ({ item_id, count: 1 }));
  const gift = { op_key: "gift", to_uid: uid, from_uid: "support", title: "Gift", body: "With our apologies" };
  await realm.call("mail.v1.MailService/Send", { ...gift, attachments: stacks("bone", "potion") });
  const letter = entry(await panel(buyer, "Mail"), "With our apologies");
  await button(letter, "Claim").click();
  await button(letter, "Delete").click();

  const market = await panel(buyer, "Market");
  await market.getByLabel("Item").selectOption("potion");
  await realm.call("ledger.v1.InventoryService/Grant", { op_key: "loot", uid, items: stacks("sword") });
  await market.getByRole("option", { name: "Sword" }).waitFor({ state: "attached" });
  await button(market, "Sell").click();
  await entry(market, "Yours").waitFor();
  assert.match(await entry(market, "Yours").innerText(), /Potion/);
  await button(market, "Cancel").click();
  await entry(market, "Yours").waitFor({ state: "detached" });
});

test("the elder speaks", async () => {
  await button(map(buyer), "The elder").click();
  await buyer.getByRole("status").getByText("Two wolves and one bone").waitFor();
});

test("a letter arrives, and a finished quest pays", async () => {
  const mail = await panel(seller, "Mail");
  await mail.getByLabel("Letter").fill(HOSTILE);
  await button(mail, "Send").click();
  await sees(await panel(buyer, "Mail"), HOSTILE);

  await button(entry(await panel(seller, "Quests"), "squash a slime"), "Claim").click();
  await hasCoins(seller, "600");
});

test("the empty leaderboard's command puts the player on it", async () => {
  const board = await panel(buyer, "Leaderboard");
  const command = await board.getByText("grpcurl").innerText();
  const [, request, port, method] = command.match(/-d '(.+)' 127\.0\.0\.1:(\d+) nythros\.(\S+)$/);
  assert.equal(Number(port), 18290 + realm.offset);
  await realm.call(method, JSON.parse(request));
  await sees(entry(board, await nameOf(buyer)), "42");
});

test("keys walk, and a reload keeps the player where they stood", async () => {
  const spot = () => button(map(buyer), "You").getAttribute("style");
  const start = await spot();
  await buyer.keyboard.press("KeyD");
  await map(buyer).locator(`.me:not([style="${start}"])`).waitFor();
  const [name, end] = [await nameOf(buyer), await spot()];
  await buyer.reload();
  await map(buyer).locator(`.me[style="${end}"]`).waitFor();
  assert.equal(await nameOf(buyer), name);
  await map(buyer).getByTitle("of 130 hit points").waitFor();
});

test("a tab whose player is taken by its duplicate can become a new player", async () => {
  const name = await nameOf(buyer);
  // A window that a page opens starts with a copy of its sessionStorage, as a duplicated tab does.
  await buyer.evaluate("void open(location.href)");
  await button(buyer, "Become a new player").click();
  await hasCoins(buyer, "0");
  assert.notEqual(await nameOf(buyer), name);
});

test("nothing spills out of its card in a small window", async () => {
  await seller.bringToFront();
  await seller.setViewportSize({ width: 900, height: 500 });
  for (const card of await seller.locator(".card").all()) {
    assert.ok(await card.evaluate(({ scrollHeight, clientHeight }) => scrollHeight <= clientHeight));
  }
});

test("nothing overflows a phone's width", async () => {
  await seller.bringToFront();
  await seller.setViewportSize({ width: 390, height: 844 });
  for (const tab of await seller.getByRole("tab").all()) {
    await tab.click();
    assert.equal(await seller.evaluate("document.documentElement.scrollWidth"), 390);
  }
});
