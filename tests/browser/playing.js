// What a player does in the playground, and a browser to do it in.

import assert from "node:assert/strict";

const WAIT_MS = 60_000;
const CLICK_TRIES = 10;

/** Opens the playground in a fresh profile. Whatever goes wrong in its tabs is added to `problems`. */
export async function openPlayground(browser, realm, problems) {
  const context = await browser.newContext({ viewport: { width: 1366, height: 768 } });
  context.setDefaultTimeout(WAIT_MS);
  context.on("weberror", (error) => problems.push(error.error().message));
  context.on("dialog", (dialog) => (problems.push(`alert: ${dialog.message()}`), dialog.dismiss()));
  context.on("console", (line) => line.type() === "error" && problems.push(line.text()));
  const page = await context.newPage();
  await page.goto(new URL("/playground/", realm.consoleUrl).href);
  return page;
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const sees = (scope, text) => scope.getByText(text, { exact: true }).first().waitFor();
export const entry = (scope, hasText) => scope.getByRole("group").filter({ hasText });
export const map = (page) => page.getByRole("region", { name: "Map" });
export const guide = (page) => page.getByRole("region", { name: "Your first trade" });
export const hasCoins = (page, amount) => sees(page.getByRole("group", { name: "Coins" }), amount);
export const nameOf = (page) => page.getByTitle("Change your name").innerText();

/** Opens a panel by its tab, and gives it. */
export async function panel(page, name) {
  // Chromium draws a tab in the background slowly, and a click waits for two frames.
  await page.bringToFront();
  await page.getByRole("tab", { name }).click();
  return page.getByRole("tabpanel", { name });
}

/** A monster never stands still, so a click may land beside it, and is then repeated. */
export async function attack(page, name) {
  const monster = button(map(page), name);
  for (let tries = 0; tries < CLICK_TRIES; tries++) {
    await monster.click({ force: true });
    if (await map(page).locator(".target").count()) return;
  }
  assert.fail(`every click missed the ${name}`);
}
