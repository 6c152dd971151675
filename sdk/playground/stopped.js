// What the page says when the game cannot go on.

import { h } from "./lib/dom.js";
import { becomeNewGuest } from "./lib/guest.js";
import { action } from "./lib/widgets.js";

/** @param {string} [reason] The socket's close reason, or why the login failed. */
export function showStopped(reason = "disconnected") {
  // Both lines report their end.
  if (document.querySelector("dialog.stopped")) return;
  const question = reason === "unavailable" ? " Is nythros dev still running?" : "";
  const [title, advice] =
    reason === "logged_in_elsewhere"
      ? [
          "This player moved to another tab",
          "A duplicated tab is the same player, who can be in one place only.",
        ]
      : ["The game has stopped", `The reason: ${reason.replaceAll("_", " ")}.${question}`];
  const choices = [
    action("Become a new player", becomeNewGuest, "primary"),
    action("Reconnect", () => location.reload()),
  ];
  const dialog = h(
    "dialog.stopped",
    { ariaLabel: title },
    h("h2", {}, title),
    h("p.muted", {}, advice),
    h("div.row", {}, choices),
  );
  dialog.oncancel = (event) => event.preventDefault();
  document.body.appendChild(dialog).showModal();
}
