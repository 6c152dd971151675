// Short notices that fade by themselves.

import { NythrosError } from "../../src/index.js";
import { h } from "./dom.js";

const SHOWN_MS = 4000;
const MOST_SHOWN = 3;

export const toasts = h("div.toasts", { role: "status" });

/** @param {string} text @param {"" | "bad"} [tone] */
export function toast(text, tone = "") {
  const notice = toasts.appendChild(h("p", { className: tone }, text));
  if (toasts.children.length > MOST_SHOWN) toasts.firstElementChild?.remove();
  setTimeout(() => notice.remove(), SHOWN_MS);
}

/** Tells the player why a request failed. @param {unknown} error */
export function complain(error) {
  if (!(error instanceof NythrosError)) throw error;
  toast(
    error.message.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()),
    "bad",
  );
}
