// The auction house: sell, browse, buy and bid.

import { h } from "../lib/dom.js";
import { itemPicture, price } from "../lib/goods.js";
import { toast } from "../lib/toasts.js";
import { action, empty, entry, field, form, heading, live, offer } from "../lib/widgets.js";

/** @import { Listing } from "../../src/index.js" */

/** @type {Record<string, string>} */
const NEWS = {
  bid: "Someone bid on your lot",
  sold: "Sold",
  expired: "Nobody bought your lot",
  taken_down: "An operator took down your lot",
  outbid: "You were outbid",
  won: "You won",
  refunded: "Your bid was refunded",
};

/** @type {import("../tabs.js").PanelMaker} */
export function marketPanel({ client, goods, players }, announce, update) {
  let hasChosen = false;
  const item = h("select", { required: true, onchange: () => (hasChosen = true) });
  const askingPrice = h("input", { type: "number", min: "1", value: "100", required: true });
  const startingBid = h("input", { type: "number", min: "1", placeholder: "No bids" });

  async function sell() {
    const bidding = startingBid.value ? { startingBid: startingBid.valueAsNumber } : {};
    await client.auction.sell({ itemId: item.value, count: 1, price: askingPrice.valueAsNumber, ...bidding });
  }
  const sellForm = form(
    "Sell",
    sell,
    field("Item", item),
    field("Price", askingPrice),
    field("Bids from", startingBid),
  );
  sellForm.classList.add("sell-form");

  // Equipment comes first, so that the sword is what a newcomer sells.
  const sellable = () =>
    goods.holdings.items
      .filter(({ itemId }) => goods.kind(itemId)?.tradable)
      .sort((a, b) => Number(!goods.kind(a.itemId)?.slot) - Number(!goods.kind(b.itemId)?.slot))
      .map(({ itemId }) => [itemId, goods.name(itemId)]);
  const selling = live(sellable, (options) => {
    if (options.length === 0) return empty("Your bag holds nothing to sell.");
    offer(item, options);
    if (!hasChosen) item.selectedIndex = 0;
    return sellForm;
  });

  /** @param {Listing} listing */
  function actionsOn({ auctionId, sellerUid, price, minBid, bid, currency }) {
    if (sellerUid === client.uid) return !bid && action("Cancel", () => client.auction.cancel({ auctionId }));
    return [
      minBid && action(`Bid ${minBid}`, () => client.auction.bid({ auctionId, amount: minBid, currency })),
      price && action("Buy", () => client.auction.buy({ auctionId, price, currency }), "primary"),
    ];
  }

  /** @param {Listing & { seller: string }} listing */
  function lot(listing) {
    const { itemId, bid, bidderUid, seller } = listing;
    const note = [seller, bid && ` · ${bidderUid === client.uid ? "your" : "top"} bid ${bid}`];
    const row = entry(
      { picture: itemPicture(itemId), title: goods.describe(listing), note },
      listing.price && price(listing.price, listing.currency),
      actionsOn(listing),
    );
    row.classList.toggle("lot-sword", itemId === "sword");
    return row;
  }

  const lots = live(
    async () => {
      const { listings } = await client.auction.browse({ order: "ending", descending: true });
      await players.meet(...listings.map(({ sellerUid }) => sellerUid));
      return listings.map((lot) => ({
        ...lot,
        seller: lot.sellerUid === client.uid ? "Yours" : players.name(lot.sellerUid),
      }));
    },
    (listings) => (listings.length > 0 ? listings.map(lot) : empty("Nothing is for sale yet.")),
  );

  client.on("auction:notify", (news) => {
    toast(`${NEWS[news.type]}: ${goods.describe(news)}${news.price ? `, for ${news.price}` : ""}`);
    announce();
  });
  goods.addEventListener("change", update);
  return {
    content: [heading("Sell"), selling.element, heading("For sale"), lots.element],
    refresh: () => Promise.all([selling.refresh(), lots.refresh()]),
  };
}
