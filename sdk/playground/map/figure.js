// One thing on the map: a player, a monster, a drop or an NPC.

import { h } from "../lib/dom.js";
import { bar } from "../lib/widgets.js";
import { place } from "./meadow.js";

/** @import { Point } from "./meadow.js" */

export class Figure {
  #label = h("span.label");
  #health = h("span");
  hp = 0;

  /**
   * @param {{ id: string, kind: "player" | "monster" | "drop" | "npc", name: string, picture: Element,
   *   position: Point, maxHp?: number }} looks
   */
  constructor({ id, kind, name, picture, position, maxHp = 0 }) {
    this.id = id;
    this.kind = kind;
    this.position = position;
    this.maxHp = maxHp;
    this.element = h("button.placed.entity", { className: kind, disabled: kind === "player" });
    this.element.append(this.#label, this.#health, picture);
    this.rename(name);
    this.moveTo(position);
    if (maxHp > 0) this.setHp(maxHp);
  }

  /** @param {string} name */
  rename(name) {
    this.#label.textContent = this.element.ariaLabel = name;
  }

  /** @param {Point} position */
  moveTo(position) {
    this.position = position;
    place(this.element, position);
  }

  /** @param {number} hp */
  setHp(hp) {
    this.hp = hp;
    this.#health.replaceChildren(bar(hp, this.maxHp));
    this.element.title = `${hp} of ${this.maxHp} hit points`;
    this.element.classList.toggle("dead", hp === 0);
  }
}
