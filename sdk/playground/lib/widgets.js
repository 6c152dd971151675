// The pieces that panels are made of.

import { fill, h } from "./dom.js";
import { complain } from "./toasts.js";

/** @import { Child } from "./dom.js" */

/**
 * Holds the button down while its request runs.
 * @param {HTMLButtonElement} button
 * @param {() => unknown} act
 */
async function press(button, act) {
  button.disabled = true;
  try {
    await act();
  } catch (error) {
    complain(error);
  } finally {
    button.disabled = false;
  }
}

/** @param {Child} label @param {() => unknown} act @param {string} [className] */
export function action(label, act, className = "") {
  const button = h("button", { type: "button", className }, label);
  button.onclick = () => press(button, act);
  return button;
}

/** @param {string} verb @param {() => unknown} act @param {...Child} fields */
export function form(verb, act, ...fields) {
  const button = h("button.primary", {}, verb);
  const element = h("form.row", {}, fields, button);
  element.onsubmit = (event) => {
    event.preventDefault();
    press(button, act);
  };
  return element;
}

/** @param {string} label @param {HTMLElement} control @param {"" | "wide"} [className] */
export function field(label, control, className = "") {
  control.ariaLabel = label;
  return h("label", { className }, h("small", {}, label), control);
}

/**
 * Replaces a list's options, and keeps the choice.
 * @param {HTMLSelectElement} select
 * @param {string[][]} options Each a value and its label.
 */
export function offer(select, options) {
  const chosen = select.value;
  fill(
    select,
    options.map(([value, label]) => new Option(label, value, false, value === chosen)),
  );
  return select;
}

/**
 * A line in a panel.
 * @param {{ picture?: Child, title: Child, note?: Child }} subject
 * @param {...Child} actions
 */
export function entry({ picture, title, note }, ...actions) {
  const text = h("div.grow", {}, h("strong", {}, title), note && h("small", {}, note));
  return h("div.entry", { role: "group" }, picture, text, h("div.row", {}, actions));
}

/** @param {string} title */
export function heading(title) {
  return h("h3", {}, title);
}

/** @param {...Child} text */
export function empty(...text) {
  return h("p.empty", {}, text);
}

/** @param {number} value @param {number} most */
export function bar(value, most) {
  const element = h("span.bar", { role: "meter", ariaValueNow: String(value), ariaValueMax: String(most) });
  element.style.setProperty("--share", `${Math.min(100, (100 * value) / most)}%`);
  return element;
}

/**
 * A part of a panel that shows what the server says. It is redrawn only when that changes, so a refresh
 * does not take a button from under the pointer.
 * @template T @param {() => T | Promise<T>} load @param {(data: T) => Child} draw
 */
export function live(load, draw) {
  const element = h("div.stack");
  let drawn = "";
  let latest = 0;
  async function refresh() {
    const turn = ++latest;
    const data = await load();
    const text = JSON.stringify(data);
    if (turn !== latest || text === drawn) return;
    drawn = text;
    fill(element, draw(data));
  }
  return { element, refresh };
}
