// Tables, whole or a page at a time.

import { empty, failure, loading } from "./cards.js";
import { action, fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @template T @typedef {[heading: string, cell: (row: T) => Child, align?: "right"]} Column */

/** @template T @param {Column<T>[]} columns @param {T} row */
function tableRow(columns, row) {
  return h(
    "tr",
    {},
    columns.map(([, cell, align = ""]) => h("td", { className: align }, cell(row))),
  );
}

/** @template T @param {Column<T>[]} columns @param {HTMLElement} body */
function frame(columns, body) {
  const headings = columns.map(([heading, , align = ""]) => h("th", { className: align }, heading));
  return h("div.scroll", {}, h("table", {}, h("thead", {}, h("tr", {}, headings)), body));
}

/** @template T @param {T[]} rows @param {string} whenEmpty @param {Column<T>[]} columns */
export function table(rows, whenEmpty, columns) {
  if (rows.length === 0) return empty(whenEmpty);
  return frame(
    columns,
    h(
      "tbody",
      {},
      rows.map((row) => tableRow(columns, row)),
    ),
  );
}

/**
 * A table with "Show more". A service may answer with a short or empty page before the last, so one step goes on
 * until it has `atLeast` rows. `note` says how far a search has got.
 * @template T
 * @param {(cursor: string) => Promise<{ rows: T[], next_cursor: string, note?: string }>} fetchPage
 * @param {string} whenEmpty @param {Column<T>[]} columns
 */
export function pagedTable(fetchPage, whenEmpty, columns, atLeast = 1) {
  const body = h("tbody");
  const grid = Object.assign(frame(columns, body), { hidden: true });
  const footer = h("div");
  let cursor = "";

  async function more() {
    const wanted = body.rows.length + atLeast;
    let stopped = false;
    let note;
    fill(footer, loading());
    try {
      do {
        const page = await fetchPage(cursor);
        ({ next_cursor: cursor, note } = page);
        body.append(...page.rows.map((row) => tableRow(columns, row)));
        grid.hidden = body.rows.length === 0;
        fill(
          footer,
          h(
            "div.more",
            {},
            loading(note),
            action("Stop", () => (stopped = true)),
          ),
        );
      } while (cursor && body.rows.length < wanted && !stopped && footer.isConnected);
    } catch (error) {
      return fill(footer, failure(error, more));
    }
    if (cursor) fill(footer, h("div.more", {}, note && h("small", {}, note), action("Show more", more)));
    else fill(footer, grid.hidden && empty(whenEmpty));
  }
  more();
  return h("div", {}, grid, footer);
}
