// The checklist of a first trade. It takes two players, so the open tabs tell each other what is done.

import { secondPlayerLink } from "./header.js";
import { fill, h } from "./lib/dom.js";
import { action } from "./lib/widgets.js";
import { MONSTERS } from "./map/meadow.js";

/** @import { Child } from "./lib/dom.js" */
/** @import { Game } from "./main.js" */
/** @typedef {Record<string, string | undefined>} Progress The uid of whoever did each step. */

const PROGRESS_KEY = "progress";

/**
 * @param {Game} game @param {(title: string) => void} reveal
 * @returns {{ id: string, title: string, hint: string, shortcut?: Child, forBuyer?: boolean }[]}
 */
function listSteps({ goods }, reveal) {
  /** @param {string} title */
  const opener = (title) => action(`Open the ${title.toLowerCase()}`, () => reveal(title), "primary");
  return [
    {
      id: "slime",
      title: "Kill the slime",
      hint: "Click the blue slime, at the lower right. You walk up to it and keep attacking.",
    },
    { id: "sword", title: "Take the sword", hint: "The slime dropped a sword. Click it to pick it up." },
    {
      id: "sell",
      title: "Sell it",
      hint: "Put the sword up for sale on the market.",
      shortcut: opener("Market"),
    },
    {
      id: "second",
      title: "Add a player",
      hint: "Now it needs a buyer. Every tab is a player of its own.",
      shortcut: secondPlayerLink("Open a second tab", "button primary"),
    },
    {
      id: "coins",
      title: "Get coins",
      hint: "You are the buyer, and your purse is empty. Here, money is free.",
      shortcut: action("Get free coins", () => goods.getCoins(), "primary"),
      forBuyer: true,
    },
    {
      id: "buy",
      title: "Buy it",
      hint: "Buy the other player's sword.",
      shortcut: opener("Market"),
      forBuyer: true,
    },
    {
      id: "claim",
      title: "Claim it",
      hint: "What you buy comes by mail. Claim the sword.",
      shortcut: opener("Mail"),
      forBuyer: true,
    },
  ];
}

/** @param {Game} game @param {(title: string) => void} reveal Opens a panel. */
export function createGuide(game, reveal) {
  const { client, goods } = game;
  const steps = listSteps(game, reveal);
  const otherTabs = new BroadcastChannel("playground-guide");
  /** @type {Progress} */
  const progress = JSON.parse(sessionStorage.getItem(PROGRESS_KEY) ?? "{}");
  const list = h("ol");
  const hint = h("p.hint.row", { ariaLive: "polite" });

  function draw() {
    const next = steps.find(({ id }) => !progress[id]);
    const elsewhere = next?.forBuyer && progress.sell === client.uid;
    document.body.dataset.step = next && !elsewhere ? next.id : "";
    const items = steps.map(({ id, title }) =>
      h(
        "li",
        { className: progress[id] ? "done" : "", ariaCurrent: id === next?.id ? "step" : null },
        h("span", {}, title),
      ),
    );
    fill(list, items);
    const say = (/** @type {string} */ text) => h("span.grow", {}, text);
    if (!next) {
      const link = h("a.button", { href: "/console/", target: "_blank" }, "See the console");
      fill(hint, say("Your first trade is done! Now try a team, a guild or a quest."), link);
    } else if (elsewhere) {
      fill(
        hint,
        say("Switch to the other tab: that player is the buyer."),
        secondPlayerLink("Open another", "button"),
      );
    } else fill(hint, say(next.hint), next.shortcut);
  }

  /** @param {Progress} done */
  function merge(done) {
    const fresh = Object.keys(done).filter((id) => !progress[id]);
    if (fresh.length === 0) return;
    for (const id of fresh) progress[id] = done[id];
    sessionStorage.setItem(PROGRESS_KEY, JSON.stringify(progress));
    otherTabs.postMessage(progress);
    draw();
    checkBuyer();
  }

  /** @param {string} id */
  const tick = (id) => merge({ [id]: client.uid });

  function checkBuyer() {
    if (!progress.sell || progress.sell === client.uid) return;
    tick("second");
    if (goods.coins > 0) tick("coins");
  }

  otherTabs.onmessage = (/** @type {MessageEvent<Progress>} */ { data }) => {
    merge(data);
    if (Object.keys(progress).some((id) => !data[id])) otherTabs.postMessage(progress);
  };
  goods.addEventListener("change", checkBuyer);
  client.on("combat:hit", ({ attackerId, targetId, hp }) => {
    if (attackerId === client.entityId && MONSTERS[targetId]?.name === "Slime" && hp === 0) tick("slime");
  });
  client.on("item:added", ({ itemId }) => itemId === "sword" && tick("sword"));
  client.on("economy:changed", ({ kind, movements }) => {
    if (kind === "sell" && movements.some(({ itemId }) => itemId === "sword")) tick("sell");
    if (kind === "claim_parcel" && progress.buy) tick("claim");
    if ((kind === "buy" || kind === "settle") && progress.sell) tick("buy");
  });

  otherTabs.postMessage(progress);
  draw();
  return h("section.guide.card", { ariaLabel: "Your first trade" }, list, hint);
}
