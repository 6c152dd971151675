// Fields, and forms that show why they were refused.

import { explain } from "./cards.js";
import { fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @typedef {Record<string, string>} Values */

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export function field(label, control, hint) {
  return h("div.field", {}, h("label", {}, h("span", {}, label), control), hint && h("small", {}, hint));
}

/** @param {string} name @param {Partial<HTMLInputElement>} [properties] */
export function input(name, properties = {}) {
  return h("input", { name, autocomplete: "off", spellcheck: false, ...properties });
}

/** @param {string} name @param {string} label */
export function checkbox(name, label) {
  return h("label.check", {}, input(name, { type: "checkbox" }), label);
}

/** @param {string} name @param {string[][]} choices Values and their labels. @param {string} [chosen] */
export function select(name, choices, chosen) {
  const options = choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { name }, options);
}

/** @param {string} label @param {"primary" | "danger"} [tone] */
export function submit(label, tone = "primary") {
  return h("button.solid", { type: "submit", className: tone }, label);
}

/**
 * A form that cannot be sent twice at once, and that keeps what was typed if sending fails.
 * @param {"stack" | "bar"} layout @param {Child} fields @param {Child} buttons
 * @param {(values: Values) => unknown} send
 */
export function form(layout, fields, buttons, send) {
  const problem = h("p.problem", { role: "alert" });
  const element = h("form", { className: layout }, fields, problem, h("div.row", {}, buttons));
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(problem);
    try {
      await send(/** @type {Values} */ (Object.fromEntries(new FormData(element))));
    } catch (error) {
      fill(problem, explain(error));
    }
    element.ariaBusy = null;
  };
  return element;
}
