import { call } from "../lib/api.js";
import { card, empty, loaded, tabs } from "../lib/cards.js";
import { ask } from "../lib/dialogs.js";
import { action, badge, figure, h, page } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { checkbox, field, input, select } from "../lib/forms.js";
import { LISTING_COLUMNS } from "../lib/goods.js";
import { priceChart, unitPrice } from "../lib/price-chart.js";
import { go, redraw } from "../lib/routes.js";
import { pagedTable } from "../lib/tables.js";

/** @import { Listing, Sale } from "../lib/messages.js" */

const CHARTED_SALES = 200;

/** @param {URLSearchParams} query */
export function marketPage(query) {
  const item_id = query.get("item_id") ?? "";
  const currency = query.get("currency") ?? "";
  return page(
    { title: "Market", lead: "Open listings, and what items have sold for.", actions: loaded(pauseControl) },
    h(
      "section.card",
      {},
      loaded(() => filters(item_id, currency)),
    ),
    card(
      "Price of one unit",
      item_id ? loaded(() => prices(item_id)) : empty("Choose an item to see its sales."),
    ),
    card("Listings", listings(item_id, currency)),
  );
}

async function pauseControl() {
  const { paused } = await call("AuctionService/Browse", { order: "ending", limit: 1 });
  const verb = paused ? "Resume" : "Pause";
  const toggle = () =>
    ask({
      title: `${verb} the market?`,
      text: `Selling, buying, bidding and the ending of listings ${paused ? "go on" : "stop"} for everyone.`,
      verb,
      danger: !paused,
      run: () => call("AuctionService/SetPaused", { paused: !paused }),
      after: redraw,
    });
  const state = paused ? badge("Paused", "bad") : badge("Open", "good");
  return h("div.row", {}, state, action(`${verb} market`, toggle));
}

/** @param {string} item_id @param {string} currency Orders by price in it, or if empty by ending. */
async function filters(item_id, currency) {
  const { items, currencies } = await call("InventoryService/GetCatalog");
  const item = select("item_id", [["", "All items"], ...items.map(({ id, name }) => [id, name])], item_id);
  const orders = [["", "Ending soonest"], ...currencies.map(({ id, name }) => [id, `Cheapest in ${name}`])];
  const order = select("currency", orders, currency);
  const onchange = () => go("market", { item_id: item.value, currency: order.value });
  return h("div.bar", { onchange }, field("Item", item), field("Order", order));
}

/** @param {string} item_id */
async function prices(item_id) {
  const { sales } = await call("AuctionService/ListSales", { item_id, limit: CHARTED_SALES });
  if (sales.length === 0) return empty("This item has not been sold yet.");
  /** @param {string} currency */
  const panel = (currency) => priceHistory(sales.filter((sale) => sale.currency === currency));
  const currencies = [...new Set(sales.map((sale) => sale.currency))];
  if (currencies.length === 1) return panel(currencies[0]);
  return tabs(Object.fromEntries(currencies.map((currency) => [currency, () => panel(currency)])));
}

/** @param {Sale[]} sales In one currency, newest first. */
function priceHistory(sales) {
  const sorted = sales.map(unitPrice).sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  /** @param {number} price */
  const money = (price) => `${number(price)} ${sales[0].currency}`;
  return [
    h(
      "div.figures",
      {},
      figure("Latest", money(unitPrice(sales[0]))),
      figure("Median", money((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2)),
      figure("Lowest", money(sorted[0])),
      figure("Highest", money(sorted[sorted.length - 1])),
      figure("Sales shown", number(sales.length)),
    ),
    h("div.scroll", {}, priceChart(sales.toReversed())),
  ];
}

/** @param {string} item_id @param {string} currency */
function listings(item_id, currency) {
  /** @param {string} cursor */
  const load = async (cursor) => {
    const request = { item_id, currency, order: currency ? "price" : "ending", cursor };
    const { listings, next_cursor } = await call("AuctionService/Browse", request);
    return { rows: listings, next_cursor };
  };
  return pagedTable(load, "Nothing is up for sale.", [
    ...LISTING_COLUMNS,
    ["", (listing) => action("Take down", () => takeDown(listing)), "right"],
  ]);
}

/** @param {Listing} listing */
function takeDown({ auction_id, count, item_id, seller_uid }) {
  ask({
    title: `Take down ${number(count)} ${item_id}?`,
    text: `Any bid is refunded, and the lot goes back to ${seller_uid} by mail unless you confiscate it.`,
    fields: [
      field("Reason", input("reason", { maxLength: 200 }), "The seller is shown this."),
      checkbox("confiscate", "Confiscate: burn the lot"),
    ],
    verb: "Take down",
    danger: true,
    run: ({ reason, confiscate }, op_key) =>
      call("AuctionService/TakeDown", { op_key, auction_id, reason, confiscate: Boolean(confiscate) }),
    after: redraw,
    done: "The listing was taken down.",
  });
}
