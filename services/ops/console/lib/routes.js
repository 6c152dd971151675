// Addresses of the form #/page?name=value, which can be bookmarked and sent to a colleague.

import { h } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @typedef {Record<string, string>} Query */

export function currentRoute() {
  const [id, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { id, query: new URLSearchParams(query) };
}

/** @param {string} page @param {Query} query */
function address(page, query) {
  const given = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${page}${given && `?${given}`}`;
}

/** Draws the page anew even if it is the one shown. @param {string} page @param {Query} [query] */
export function go(page, query = {}) {
  const target = address(page, query);
  if (target === location.hash) redraw();
  else location.hash = target;
}

export function redraw() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** @param {Child} label @param {string} page @param {Query} [query] */
export function link(label, page, query = {}) {
  return h("a", { href: address(page, query) }, label);
}

/** @param {string} label @param {string} page @param {Query} [query] @param {"" | "primary"} [tone] */
export function buttonLink(label, page, query = {}, tone = "") {
  return h("a.button", { href: address(page, query), className: tone }, label);
}

/** `bdi` keeps a right-to-left name from reordering its neighbours. @param {string} uid @param {string} [name] */
export function playerLink(uid, name) {
  return link(name ? [h("bdi", {}, name), " ", h("small", {}, uid)] : uid, "player", { uid });
}

/** Follows goods through a listing or a mail. @param {string} holder */
export function holderLink(holder) {
  return link(h("code", {}, holder), "journal", { holder });
}
