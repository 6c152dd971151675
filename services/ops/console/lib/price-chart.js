// The price of one unit over an item's latest sales.

import { svg } from "./dom.js";
import { number, timestamp } from "./format.js";

/** @import { Sale } from "./messages.js" */

const WIDTH = 1000;
const HEIGHT = 220;
const PLOT = { left: 64, right: WIDTH - 16, top: 12, bottom: HEIGHT - 28 };
const GRID_STEPS = 4;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {Sale} sale */
export const unitPrice = (sale) => sale.price / sale.count;

/** The round distance between grid lines that leaves room for `highest`. @param {number} highest */
function gridStep(highest) {
  const least = highest / GRID_STEPS;
  const magnitude = 10 ** Math.floor(Math.log10(least));
  return magnitude * ([1, 2, 2.5, 5].find((factor) => factor * magnitude >= least) ?? 10);
}

/** @param {Sale[]} sales At least one, in one currency, oldest first. */
export function priceChart(sales) {
  const [start, end] = [sales[0].sold_at_ms, sales[sales.length - 1].sold_at_ms];
  const step = gridStep(Math.max(...sales.map(unitPrice)));
  /** @param {Sale} sale */
  const x = (sale) =>
    PLOT.left + (PLOT.right - PLOT.left) * (end === start ? 0.5 : (sale.sold_at_ms - start) / (end - start));
  /** @param {number} price */
  const y = (price) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * price) / (step * GRID_STEPS);

  const grid = Array.from({ length: GRID_STEPS + 1 }, (_, index) => index * step).map((price) => [
    svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(price), y2: y(price) }),
    svg("text", { x: PLOT.left - 10, y: y(price) + 4, "text-anchor": "end" }, COMPACT.format(price)),
  ]);
  const dots = sales.map((sale) => {
    const caption = `${timestamp(sale.sold_at_ms)}: ${number(sale.count)} for ${number(sale.price)}`;
    return svg("circle", { cx: x(sale), cy: y(unitPrice(sale)), r: 3 }, svg("title", {}, caption));
  });
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Unit price over time" },
    grid,
    svg("text", { x: PLOT.left, y: HEIGHT - 6 }, timestamp(start)),
    svg("text", { x: PLOT.right, y: HEIGHT - 6, "text-anchor": "end" }, timestamp(end)),
    svg("polyline", { points: sales.map((sale) => `${x(sale)},${y(unitPrice(sale))}`).join(" ") }),
    dots,
  );
}
