// The strip of tabs, and the one panel that is open.

import { h, sprite } from "./lib/dom.js";
import { complain } from "./lib/toasts.js";

/** @import { Child } from "./lib/dom.js" */
/** @import { Game } from "./main.js" */

/**
 * @typedef {object} Panel
 * @property {Child} content
 * @property {() => unknown} refresh Runs on opening, on news, and every few seconds while the panel is open.
 */
/**
 * @callback PanelMaker
 * @param {Game} game
 * @param {() => void} announce Refreshes the panel if it is open, and otherwise puts a dot on its tab.
 * @param {() => void} update The same without the dot.
 * @returns {Panel}
 */

/** New listings, applications and scores are not pushed. */
const POLL_MS = 3000;

/** @param {Game} game @param {Record<string, PanelMaker>} makers By title. The first starts open. */
export function createTabs(game, makers) {
  let openTitle = "";
  const tabs = Object.entries(makers).map(([title, make]) => {
    const button = h(
      "button",
      { role: "tab", onclick: () => open(title) },
      sprite(title.toLowerCase()),
      title,
    );
    const update = () => title === openTitle && refresh();
    const panel = make(game, () => update() || button.classList.add("news"), update);
    const body = h("div.panel", { role: "tabpanel", ariaLabel: title }, panel.content);
    return { title, button, body, panel };
  });

  async function refresh() {
    if (!game.up.json) return;
    try {
      await tabs.find(({ title }) => title === openTitle)?.panel.refresh();
    } catch (error) {
      complain(error);
    }
  }

  /** @param {string} chosen */
  function open(chosen) {
    openTitle = chosen;
    for (const { title, button, body } of tabs) {
      body.hidden = title !== chosen;
      button.ariaSelected = String(title === chosen);
      if (title === chosen) button.classList.remove("news");
    }
    refresh();
  }

  const strip = h(
    "div.tabs",
    { role: "tablist" },
    tabs.map(({ button }) => button),
  );
  const element = h(
    "aside.panels.card",
    {},
    strip,
    tabs.map(({ body }) => body),
  );
  setInterval(() => document.hidden || refresh(), POLL_MS);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  open(tabs[0].title);
  return {
    element,
    /** Opens a panel, and on a phone scrolls to it. @param {string} title */
    reveal(title) {
      open(title);
      element.scrollIntoView({ behavior: "smooth", block: "nearest" });
    },
  };
}
