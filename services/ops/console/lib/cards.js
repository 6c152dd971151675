// Cards, and the loading, empty and error states that they all share.

import { ApiError } from "./api.js";
import { action, fill, h } from "./dom.js";
import { capitalized } from "./format.js";

/** @import { Child } from "./dom.js" */

/** @param {string} title @param {Child} body @param {Child} [tools] */
export function card(title, body, tools) {
  const header = h("header", {}, h("h2", {}, title), h("div.row", {}, tools));
  return h("section.card", { ariaLabel: title }, header, body);
}

/** @param {Child} text */
export const empty = (text) => h("p.state", {}, text);

/** @param {string} [text] */
export const loading = (text = "Loading…") => h("p.state.loading", { role: "status" }, text);

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof ApiError && error.status === 503) return "The service is not answering.";
  return capitalized(error instanceof Error ? error.message : String(error));
}

/** @param {unknown} error @param {() => unknown} retry */
export function failure(error, retry) {
  return h("div.state.error", { role: "alert" }, h("span", {}, explain(error)), action("Try again", retry));
}

/** Content that has to be fetched. @param {() => Promise<Child>} load */
export function loaded(load) {
  const element = h("div.slot");
  async function run() {
    fill(element, loading());
    fill(element, await load().catch((error) => failure(error, run)));
  }
  run();
  return element;
}

/**
 * Content that is fetched again for as long as it is on the page. It is only redrawn when the data has changed,
 * so that focus and selected text survive.
 * @template T
 * @param {number} everyMs @param {() => Promise<T>} load @param {(data: T) => Child} draw
 */
export function live(everyMs, load, draw) {
  const element = h("div.slot", {}, loading());
  let drawn = "";
  async function refresh() {
    try {
      const data = await load();
      const latest = JSON.stringify(data);
      if (latest !== drawn) fill(element, draw(data));
      drawn = latest;
    } catch (error) {
      drawn = "";
      fill(element, failure(error, refresh));
    }
  }
  async function poll() {
    await refresh();
    setTimeout(() => element.isConnected && poll(), everyMs);
  }
  poll();
  return element;
}

/** Panels of which one shows at a time, each drawn when it is chosen. @param {Record<string, () => Child>} panels */
export function tabs(panels, first = Object.keys(panels)[0]) {
  const panel = h("div.slot", { role: "tabpanel" });
  const buttons = Object.keys(panels).map((label) =>
    h("button", { role: "tab", onclick: () => choose(label) }, label),
  );
  /** @param {string} label */
  function choose(label) {
    for (const button of buttons) button.ariaSelected = String(button.textContent === label);
    fill(panel, panels[label]());
  }
  choose(first);
  return [h("div.tabs", { role: "tablist" }, buttons), panel];
}
