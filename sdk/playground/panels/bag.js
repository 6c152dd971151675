// Balances, equipment and items.

import { h } from "../lib/dom.js";
import { itemPicture, price } from "../lib/goods.js";
import { action, empty, entry, heading, live } from "../lib/widgets.js";

const SLOTS = /** @type {const} */ (["weapon", "armor", "accessory"]);

/** @type {import("../tabs.js").PanelMaker} */
export function bagPanel({ client, goods }, announce) {
  /** @param {import("../../src/index.js").Stack} stack */
  function carried({ itemId, count }) {
    const kind = goods.kind(itemId);
    return entry(
      { picture: itemPicture(itemId), title: goods.describe({ itemId, count }), note: kind?.category },
      kind?.slot && action("Equip", () => client.economy.equip({ itemId })),
    );
  }

  /** @param {(typeof SLOTS)[number]} slot */
  function worn(slot) {
    const itemId = goods.holdings.equipment[slot];
    if (!itemId) return null;
    const unequip = action("Unequip", () => client.economy.unequip({ slot }));
    return entry({ picture: itemPicture(itemId), title: goods.name(itemId), note: slot }, unequip);
  }

  const { element, refresh } = live(
    () => goods.holdings,
    ({ balances, items, equipment }) => [
      heading("Balances"),
      h(
        "div.entry",
        {},
        balances.map(({ itemId, count }) => h("span.row.grow", {}, price(count, itemId), goods.name(itemId))),
      ),
      heading("Items"),
      items.length > 0 ? items.map(carried) : empty("Your bag is empty. Monsters drop loot."),
      heading("Equipment"),
      SLOTS.some((slot) => equipment[slot])
        ? SLOTS.map(worn)
        : empty("Nothing is worn. A sword gives more hit points."),
    ],
  );
  goods.addEventListener("change", announce);
  return { content: element, refresh };
}
