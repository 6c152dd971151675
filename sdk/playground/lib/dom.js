// Building elements. A string only ever becomes a text node, so what players write cannot become markup.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{ [index: number]: Child, length: number }} Children */

const SVG = "http://www.w3.org/2000/svg";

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
 * @param {T | `${T}.${string}`} selector A tag and its classes, such as "div.row.grow".
 * @param {Partial<HTMLElementTagNameMap[T]>} [properties] @param {...Child} children
 */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(/** @type {T} */ (tag)), properties);
  element.classList.add(...classes);
  fill(element, children);
  return /** @type {HTMLElementTagNameMap[T]} */ (element);
}

/** @param {string} name A symbol in sprites.svg. */
export function sprite(name) {
  const picture = document.createElementNS(SVG, "svg");
  picture.classList.add("sprite");
  picture.ariaHidden = "true";
  picture.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `sprites.svg#${name}`);
  return picture;
}
