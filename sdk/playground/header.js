// The top line: who is playing, their coins, and the ways out.

import { fill, h, sprite } from "./lib/dom.js";
import { price } from "./lib/goods.js";
import { portrait } from "./lib/players.js";
import { action, field, form } from "./lib/widgets.js";

/** @import { Game } from "./main.js" */

/**
 * Without an opener, the new tab starts with an empty sessionStorage, and so as a new guest.
 * @param {string} label
 * @param {string} [className]
 */
export function secondPlayerLink(label, className = "") {
  return h("a", { href: "./", target: "_blank", rel: "noopener", className }, label);
}

/** @param {Game} game */
function askForName({ client, players }) {
  const name = h("input", { value: players.name(client.uid), required: true, maxLength: 32 });
  const refusal = h("p.muted", { role: "alert" }, "Other players see this name.");
  const dialog = h("dialog", { ariaLabel: "Change your name", onclose: () => dialog.remove() });
  const rename = () =>
    client.account.rename({ name: name.value }).then(
      (renamed) => {
        players.learn(client.uid, renamed.name);
        dialog.close();
      },
      (error) => fill(refusal, "That name was refused: ", error.message.replaceAll("_", " ")),
    );
  const cancel = action("Cancel", () => dialog.close());
  fill(dialog, h("h2", {}, "Change your name"), refusal, form("Rename", rename, field("Name", name), cancel));
  document.body.appendChild(dialog).showModal();
}

/** @param {Game} game */
export function createHeader(game) {
  const { client, up, goods, players } = game;
  const name = h("span");
  const purse = h("span.row", { role: "group", ariaLabel: "Coins" });
  const status = h("strong.status", { hidden: true }, "Reconnecting…");
  const rename = action([portrait(client.uid), name], () => askForName(game), "row");
  rename.title = "Change your name";

  function draw() {
    name.textContent = players.name(client.uid);
    document.title = `${name.textContent} · Nythros playground`;
    fill(purse, price(goods.coins));
  }
  players.addEventListener("change", draw);
  goods.addEventListener("change", draw);
  client.on("status", () => (status.hidden = up.json && up.map));
  draw();

  return h(
    "header.top",
    {},
    h("h1.row", {}, sprite("slime"), "Nythros", h("span.muted", {}, "playground")),
    h(
      "nav.row",
      {},
      secondPlayerLink("Second player"),
      h("a", { href: "/console/", target: "_blank" }, "Console"),
      status,
    ),
    h(
      "div.player.row",
      {},
      rename,
      purse,
      action("Get coins", () => goods.getCoins()),
    ),
  );
}
