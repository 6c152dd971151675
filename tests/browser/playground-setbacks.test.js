// The playground when things go wrong: the player dies, a server restarts, or an operator steps in.

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, beforeEach, test } from "node:test";

import { launchChromium } from "./chromium.js";
import { attack, button, map, nameOf, openPlayground } from "./playing.js";
import { startRealm } from "./realm.js";

const EXAMPLE = new URL("../../content/example.toml", import.meta.url);

let folder, realm, browser, page;
const problems = [];

before(async () => {
  folder = await mkdtemp(join(tmpdir(), "nythros-content-"));
  process.env.NYTHROS_CONTENT = join(folder, "deadly-wolf.toml");
  await writeFile(process.env.NYTHROS_CONTENT, (await readFile(EXAMPLE, "utf8")).replace("damage = 2\n", "damage = 200\n"));
  realm = await startRealm({ split: true });
  browser = await launchChromium();
});

beforeEach(async () => (page = await openPlayground(browser, realm, problems)));

afterEach(async () => {
  await page.context().close();
  // Chromium logs each socket that fails to connect.
  const unexpected = problems.splice(0).filter((problem) => !problem.startsWith("WebSocket connection"));
  assert.deepEqual(unexpected, []);
});

after(async () => {
  await browser?.close();
  await realm?.stop();
  await rm(folder, { recursive: true });
});

async function kill(wanted) {
  for (const { name, pid } of await realm.processes()) if (name === wanted) process.kill(pid, "SIGKILL");
  await page.getByText("Reconnecting…").waitFor();
  await page.getByText("Reconnecting…").waitFor({ state: "hidden" });
}

async function die() {
  // The wolf may strike back before the click is seen to have landed.
  const fallen = button(page, "Rise again");
  while (!(await fallen.isVisible())) await button(map(page), "Wolf").dispatchEvent("click");
}

/** Walks to the lower right corner, from which the wolf is out of sight. */
async function walkAway() {
  await button(map(page), "Wolf").waitFor();
  const { width, height } = await map(page).boundingBox();
  await map(page).click({ position: { x: 0.9 * width, y: 0.9 * height } });
  await button(map(page), "Wolf").waitFor({ state: "detached" });
  await map(page).locator(".destination").waitFor({ state: "hidden" });
}

const spot = () => button(map(page), "You").getAttribute("style");

test("a fallen player rises by the button, and by a reconnect", async () => {
  await die();
  await button(page, "Rise again").click();
  await map(page).locator(".me").and(page.getByTitle("100 of 100")).waitFor();

  await die();
  await kill("map");
  assert.equal(await button(page, "Rise again").isVisible(), false);
  assert.equal(await button(map(page), "You").getAttribute("title"), "1 of 100 hit points");
});

test("the player keeps their place when an edge restarts, and starts afresh when the world does", async () => {
  await walkAway();
  const corner = await spot();
  await kill("map");
  assert.equal(await spot(), corner);

  await kill("world");
  assert.notEqual(await spot(), corner);
  await attack(page, "Slime");
  await button(map(page), "Sword").waitFor();
});

test("a banned player is told so", async () => {
  await button(map(page), "Slime").waitFor();
  const { uid } = await realm.call("profile.v1.ProfileService/FindByName", { name: await nameOf(page) });
  await realm.call("moderation.v1.ModerationService/Ban", { uid });
  assert.equal(await page.getByRole("dialog").getByRole("paragraph").innerText(), "The reason: banned.");
});
