// The ground: its size, its scenery, and what the example game puts on it.

import { h, sprite } from "../lib/dom.js";

/** @typedef {{ x: number, y: number }} Point */

export const MAP_ID = "map-1";
export const START = { x: 0, y: 0 };
export const PLAYER_HP = 100;
export const ELDER = { npcId: "npc-elder", position: { x: 9, y: -5 } };

/**
 * The map line names a monster's kind only when it respawns, and never its full hit points, so a client
 * ships them, as it does the pictures. These follow content/example.toml.
 * @type {Record<string, { name: string, picture: string, maxHp: number } | undefined>}
 */
export const MONSTERS = {
  "monster-1": { name: "Slime", picture: "slime", maxHp: 100 },
  "monster-2": { name: "Wolf", picture: "wolf", maxHp: 150 },
};

const SHOWN = { left: -18, top: -16, width: 46, height: 43 };
/** How far from the edge a player stays, clear of the trees. */
const MARGIN = 4;
const CELL = 10;

/** @param {HTMLElement} element @param {Point} point */
export function place(element, { x, y }) {
  element.style.setProperty("--x", `${(100 * (x - SHOWN.left)) / SHOWN.width}%`);
  element.style.setProperty("--y", `${(100 * (y - SHOWN.top)) / SHOWN.height}%`);
  return element;
}

/**
 * Lays an element over the 3 × 3 cells that are seen from a point.
 * @param {HTMLElement} element
 * @param {Point} point
 */
export function placeOverSight(element, { x, y }) {
  place(element, { x: (Math.floor(x / CELL) - 1) * CELL, y: (Math.floor(y / CELL) - 1) * CELL });
  element.style.setProperty("--width", `${(300 * CELL) / SHOWN.width}%`);
  element.style.setProperty("--height", `${(300 * CELL) / SHOWN.height}%`);
}

/** @param {MouseEvent} click @param {HTMLElement} ground @returns {Point} */
export function pointOf(click, ground) {
  const box = ground.getBoundingClientRect();
  return {
    x: Math.round(SHOWN.left + (SHOWN.width * (click.clientX - box.left)) / box.width),
    y: Math.round(SHOWN.top + (SHOWN.height * (click.clientY - box.top)) / box.height),
  };
}

/** @param {Point} point @returns {Point} */
export function withinMeadow({ x, y }) {
  return {
    x: Math.min(Math.max(x, SHOWN.left + MARGIN), SHOWN.left + SHOWN.width - MARGIN),
    y: Math.min(Math.max(y, SHOWN.top + MARGIN), SHOWN.top + SHOWN.height - MARGIN),
  };
}

/** Plants inside and trees around. Nothing is random, so every tab has the same meadow. */
export function scenery() {
  const { left, top, width, height } = SHOWN;
  /** @param {string} name @param {number} x @param {number} y */
  const put = (name, x, y) => place(h("div.placed.scenery", {}, sprite(name)), { x, y });
  const plants = Array.from({ length: 44 }, (_, n) => ({
    n,
    x: left + ((n * 28.4) % width),
    y: top + ((n * n * 3.7) % height),
  }))
    .filter(({ x, y }) => Math.hypot(x + 8, y - 15) > 6 && Math.hypot(x, y) > 5)
    .map(({ n, x, y }) => put(n % 11 === 0 ? "rock" : n % 3 === 0 ? "flowers" : "grass", x, y));
  /** @param {number} count @param {(share: number, sway: number) => [number, number]} at */
  const row = (count, at) =>
    Array.from({ length: count }, (_, n) =>
      put(n % 3 ? "pine" : "tree", ...at(n / (count - 1), (n * 0.7) % 1.6)),
    );
  return [
    plants,
    row(20, (share, sway) => [left + share * width, top + 1.5 + sway]),
    row(11, (share, sway) => [left + sway, top + 4 + share * (height - 6)]),
    row(11, (share, sway) => [left + width - sway, top + 4 + share * (height - 6)]),
    row(20, (share, sway) => [left + share * width, top + height + sway]),
  ];
}
