// The console's main paths, in Chromium against a real realm.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";

import { launchChromium } from "./chromium.js";
import { startRealm } from "./realm.js";
import { HOSTILE_NAME, HOSTILE_TITLE, seed } from "./seed.js";

const WAIT_MS = 30_000;

let realm, browser, sword;

before(async () => {
  realm = await startRealm();
  browser = await launchChromium();
  sword = await seed(realm);
});

after(async () => {
  await browser?.close();
  await realm?.stop();
});

/** Opens a route in a browser of its own. A script error, an alert or a breach of the CSP fails the test. */
async function open(t, route) {
  const context = await browser.newContext();
  context.setDefaultTimeout(WAIT_MS);
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => (problems.push(`alert: ${dialog.message()}`), dialog.dismiss()));
  page.on("console", (line) => line.text().includes("Content Security Policy") && problems.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await visit(page, route);
  return page;
}

async function signedIn(t, route, key = "operator-1") {
  const page = await open(t, route);
  await signIn(page, key);
  await button(page, "Sign out").waitFor();
  return page;
}

async function signIn(page, key) {
  await page.getByLabel("Operator key").fill(key);
  await button(page, "Sign in").click();
}

const visit = (page, route) => page.goto(`${realm.consoleUrl}#/${route}`);
const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const card = (page, name) => page.getByRole("region", { name, exact: true });
const tab = (page, name) => page.getByRole("tab", { name }).click();
const sees = (scope, text) => scope.getByText(text, { exact: true }).first().waitFor();
const row = (scope, ...texts) =>
  texts.reduce((rows, hasText) => rows.filter({ hasText }), scope.getByRole("row"));
const fact = (page, label) => page.locator(`dt:text-is("${label}") + dd`).first().innerText();

async function confirm(page, verb) {
  await button(page.getByRole("dialog"), verb).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

test("only an operator's key signs in, and the session lasts until signing out", async (t) => {
  const page = await open(t, "jobs");
  await signIn(page, "not-a-key");
  await page.getByRole("alert").waitFor();
  await signIn(page, "operator-1");
  await page.getByRole("heading", { name: "Jobs", exact: true }).waitFor();
  await page.reload();
  await button(page, "Sign out").click();
  await button(page, "Sign in").waitFor();
  await page.reload();
  await button(page, "Sign in").waitFor();
});

test("a session that has ended leads back to signing in", async (t) => {
  const page = await signedIn(t, "players");
  await page.context().clearCookies();
  await page.getByRole("link", { name: "Action log" }).click();
  await button(page, "Sign in").waitFor();
});

test("the overview shows every service up, and the exact money supply", async (t) => {
  const page = await signedIn(t, "overview");
  await sees(card(page, "Services"), "ops");
  assert.equal(await card(page, "Services").getByText("Up", { exact: true }).count(), 7);
  await row(card(page, "Money supply"), "gem", "9,007,199,254,740,993").waitFor();
  await sees(card(page, "Players"), "Online now");
  await sees(card(page, "Journal archive"), "Entries");
});

test("a card whose service is down says so, spares the others, and can be retried", async (t) => {
  const page = await signedIn(t, "players");
  await page.route("**/*AccountService/*", (route) => route.fulfill({ status: 503, json: {} }));
  await visit(page, "player?uid=1001");
  await sees(card(page, "Account"), "The service is not answering.");
  await sees(card(page, "Holdings"), "25 potion");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await sees(card(page, "Account"), "Created");
});

test("a player is found by name, with what each service holds on them", async (t) => {
  const page = await signedIn(t, "players");
  await page.getByLabel("Display name").fill("Nobody");
  await button(page, "Find").click();
  await page.getByRole("alert").waitFor();
  await page.getByLabel("Display name").fill("Alder");
  await button(page, "Find").click();
  await page.getByRole("heading", { name: "Alder" }).waitFor();
  await sees(page, "Starter kit");
  const panels = {
    Listings: "5 potion",
    Quests: "Thin the pack",
    Guild: "The Wardens",
    Team: "Not in a team.",
  };
  for (const [name, text] of Object.entries(panels)) {
    await tab(page, name);
    await sees(page.getByRole("tabpanel"), text);
  }
});

test("what players write stays text", async (t) => {
  const page = await signedIn(t, "player?uid=1001");
  await tab(page, "Friends");
  await page.getByRole("link", { name: HOSTILE_NAME }).click();
  await page.getByRole("heading", { name: HOSTILE_NAME }).waitFor();
  await tab(page, "Mail");
  await sees(page, HOSTILE_TITLE);
  assert.equal(await page.locator("main").locator("img, script, b").count(), 0);
});

test("a ban and a freeze take effect, are logged, and can be undone", async (t) => {
  const page = await signedIn(t, "player?uid=1003");
  await button(page, "Ban").click();
  await page.getByLabel("Note").fill("Selling gold");
  await confirm(page, "Ban");
  await sees(page, "Banned");
  await button(page, "Freeze").click();
  await confirm(page, "Freeze");
  await sees(page, "Frozen");
  const sanctions = () => realm.call("moderation.v1.ModerationService/GetSanctions", { uid: "1003" });
  assert.equal((await sanctions()).ban.note, "Selling gold");

  for (const verb of ["Unban", "Unfreeze"]) {
    await button(page, verb).click();
    await confirm(page, verb);
  }
  assert.equal((await sanctions()).ban, null);
  assert.equal((await realm.call("ledger.v1.LedgerService/GetHoldings", { uid: "1003" })).frozen, false);
  await visit(page, "log");
  await row(page, "operator-1", /Ban/, "1003").first().waitFor();
  await row(page, "operator-1", "Set frozen", "1003").first().waitFor();
});

test("a sword is followed from its seller through the market and the mail", async (t) => {
  const page = await signedIn(t, "journal");
  await page.getByLabel("Player").fill("1001");
  await page.getByLabel("Item or currency").fill("sword");
  await button(page, "Search").click();
  for (const holder of [sword.auction_id, sword.mail_id]) {
    await page.getByRole("link", { name: holder, exact: true }).first().click();
    await page.waitForURL(new RegExp(`holder=${holder}$`));
  }
  await page.locator(".movement", { hasText: /\+1\s*sword\s*bag 1002/ }).waitFor();
});

test("the market charts prices, pauses, and takes a listing down", async (t) => {
  const { auction_id } = await realm.call("auction.v1.AuctionService/Sell", {
    op_key: "overpriced",
    uid: "1002",
    item_id: "sword",
    count: 1,
    price: 99_999,
  });
  const page = await signedIn(t, "market");
  await button(row(page, auction_id), "Take down").click();
  await confirm(page, "Take down");
  await assert.rejects(realm.call("auction.v1.AuctionService/GetListing", { auction_id }));

  await page.getByRole("combobox", { name: "Item" }).selectOption("potion");
  await sees(card(page, "Price of one unit"), "32 coin");
  assert.equal(await page.locator(".chart circle").count(), 5);
  for (const [verb, state] of [
    ["Pause", "Paused"],
    ["Resume", "Open"],
  ]) {
    await button(page, `${verb} market`).click();
    await confirm(page, verb);
    await sees(page, state);
  }
});

test("a leaderboard shows names, and keeps a season that is closed", async (t) => {
  const page = await signedIn(t, "leaderboards?board=arena");
  await row(page, "Briar", "2,210").waitFor();
  await button(page, "Close season").click();
  await confirm(page, "Close season");
  await sees(page, "Nobody has a score in this season.");
  await page.getByRole("link", { name: "Season 1" }).click();
  await row(page, "Briar", "2,210").waitFor();
});

test("a grant from a CSV runs only once a second operator approves it", async (t) => {
  const author = await signedIn(t, "grant");
  const buffer = Buffer.from("\ufeffuid,note\r\n1001,a\r\n1002,b\r\n1001,again\r\n007,typo\r\n");
  await author
    .getByLabel("File", { exact: true })
    .setInputFiles({ name: "list.csv", mimeType: "text/csv", buffer });
  await author.getByLabel("Mail title").fill("Sorry for the outage");
  await author.getByLabel("Amount").fill("500");
  await button(author, "Preview grant").click();
  await sees(author, "Awaiting approval");
  assert.equal(await fact(author, "To be paid"), "2 players");
  assert.equal(await fact(author, "Listed"), "4");
  assert.match(await fact(author, "Repeats"), /^1 /);
  assert.ok(await button(author, "Approve").isDisabled());
  await tab(author, "Skipped");
  await sees(card(author, "Items"), "007");

  const approver = await signedIn(t, "overview", "operator-2");
  await row(approver, "Awaiting approval").getByRole("link").click();
  await button(approver, "Approve").click();
  await confirm(approver, "Approve and run");
  await sees(author.getByRole("heading", { level: 1 }), "Done");
  for (const uid of ["1001", "1002"]) {
    await visit(approver, `player?uid=${uid}`);
    await sees(approver, uid === "1001" ? "Alder" : "Briar");
    await tab(approver, "Mail");
    await row(approver, "Sorry for the outage", "500 coin").waitFor();
  }

  await button(author, "Take back").click();
  await confirm(author, "Request take-back");
  await sees(author, "Awaiting approval");
  await button(author, "Cancel job").click();
  await confirm(author, "Cancel job");
  await sees(author.getByRole("heading", { level: 1 }), "Cancelled");
});

test("a player's export downloads as a ZIP", async (t) => {
  const page = await signedIn(t, "player?uid=1002");
  await button(page, "Export data").click();
  await confirm(page, "Export");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download ZIP" }).click(),
  ]);
  assert.match(download.suggestedFilename(), /\.zip$/);
  assert.equal((await readFile(await download.path())).toString("latin1", 0, 4), "PK\x03\x04");
});

test("a broadcast reaches the chat", async (t) => {
  const page = await signedIn(t, "broadcast");
  await page.getByLabel("Message").fill("Maintenance at noon");
  await button(page, "Send to everyone").click();
  await confirm(page, "Send");
  const { messages } = await realm.call("chat.v1.ChatService/GetHistory", { uid: "1001", scope: "world" });
  assert.deepEqual(
    messages.map((message) => message.content),
    ["Maintenance at noon"],
  );
});
