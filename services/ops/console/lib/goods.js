// Items and money, and the journal entries and listings that move them.

import { badge, h, muted, noted } from "./dom.js";
import { number, signed, time, words } from "./format.js";
import { holderLink, link, playerLink } from "./routes.js";

/** @import { JournalEntry, Listing, Movement, Stack } from "./messages.js" */
/** @import { Column } from "./tables.js" */

const ESCROWS = ["listing", "bid", "parcel"];

/** @param {{ item_id: string, currency: string }} goods */
export const assetId = (goods) => goods.item_id || goods.currency;

/** @param {Stack[]} list */
export function stacks(list) {
  return (
    list.length > 0 &&
    h(
      "span.chips",
      {},
      list.map((it) => badge(`${number(it.count)} ${assetId(it)}`)),
    )
  );
}

/** @param {Movement} movement */
function movementLine(movement) {
  const { place, holder, change } = movement;
  const owner = ESCROWS.includes(place) ? holderLink(holder) : playerLink(holder);
  return h(
    "div.movement",
    {},
    h("span.change", { className: change < 0 ? "loss" : "gain" }, signed(change)),
    link(assetId(movement), "journal", { asset_id: assetId(movement) }),
    h("span", {}, muted(place === "parcel" ? "mail" : place), " ", holder && owner),
  );
}

/** @type {Column<JournalEntry>[]} */
export const JOURNAL_COLUMNS = [
  ["Time", (entry) => time(entry.time_ms)],
  ["Operation", (entry) => noted(words(entry.kind), entry.reason)],
  ["Player", (entry) => entry.uid && playerLink(entry.uid)],
  ["Movements", (entry) => entry.movements.map(movementLine)],
  [
    "Caller and op key",
    ({ caller, op_key }) =>
      noted(
        link(caller, "journal", { caller }),
        op_key && link(h("code", {}, op_key), "journal", { op_key }),
      ),
  ],
];

/** @param {number} amount @param {Listing} listing */
const price = (amount, listing) => (amount ? `${number(amount)} ${listing.currency}` : muted("—"));

/** @param {Listing} listing */
function bidding(listing) {
  if (listing.bid) return noted(price(listing.bid, listing), playerLink(listing.bidder_uid));
  return listing.min_bid ? muted("from ", price(listing.min_bid, listing)) : muted("—");
}

/** @type {Column<Listing>[]} */
export const LISTING_COLUMNS = [
  ["Lot", ({ count, item_id }) => link(`${number(count)} ${item_id}`, "market", { item_id })],
  ["Listing", (listing) => holderLink(listing.auction_id)],
  ["Seller", (listing) => playerLink(listing.seller_uid)],
  ["Price", (listing) => price(listing.price, listing), "right"],
  ["Each", (listing) => price(listing.price / listing.count, listing), "right"],
  ["Bid", bidding, "right"],
  ["Ends", (listing) => time(listing.ends_at_ms)],
];
