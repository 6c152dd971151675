// Building elements. A string only ever becomes a text node, so what players write cannot become markup.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{ [index: number]: Child, length: number }} Children */

/** @param {Child} child @returns {(Node | string)[]} */
function flatten(child) {
  if (child instanceof Node) return [child];
  if (Array.isArray(child)) return child.flatMap(flatten);
  return child || child === 0 ? [String(child)] : [];
}

/** @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(...flatten(children));
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T | `${T}.${string}`} selector A tag and its classes, such as "div.row.tight".
 * @param {Partial<HTMLElementTagNameMap[T]>} [properties] @param {...Child} children
 */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(/** @type {T} */ (tag)), properties);
  element.classList.add(...classes);
  fill(element, children);
  return /** @type {HTMLElementTagNameMap[T]} */ (element);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...Child} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, children);
  return element;
}

/** @param {string} label @param {() => unknown} onclick @param {"" | "primary" | "danger"} [tone] */
export function action(label, onclick, tone = "") {
  return h("button", { type: "button", className: tone, onclick }, label);
}

/** @typedef {"" | "good" | "warn" | "bad" | "info"} Tone */

/** @param {string} text @param {Tone} [tone] */
export function badge(text, tone = "") {
  return h("span.badge", { className: tone }, text);
}

/** @param {...Child} children */
export function muted(...children) {
  return h("span.muted", {}, children);
}

/** A value with a quieter line under it. @param {Child} value @param {Child} note */
export function noted(value, note) {
  return [h("div", {}, value), note && h("small", {}, note)];
}

/** Labelled values. Those without a value are left out. @param {Record<string, Child>} values */
export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => flatten(value).length > 0);
  return h(
    "dl.facts",
    {},
    given.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]),
  );
}

/** @param {string} label @param {Child} value @param {Child} [note] */
export function figure(label, value, note) {
  return h("div.figure", {}, h("small", {}, label), h("strong", {}, value), note && h("small", {}, note));
}

/** @param {{ title: Child, lead: Child, actions?: Child }} heading @param {...Child} content */
export function page({ title, lead, actions }, ...content) {
  const heading = h("div", {}, h("h1", {}, title), h("p.muted", {}, lead));
  return h("div.page", {}, h("header", {}, heading, h("div.row", {}, actions)), content);
}
