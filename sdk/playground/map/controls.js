// Turns clicks and keys into moves, attacks and pickups.

import { NythrosError } from "../../src/index.js";
import { h } from "../lib/dom.js";
import { complain, toast } from "../lib/toasts.js";
import { place, pointOf, withinMeadow } from "./meadow.js";

/** @import { Game } from "../main.js" */
/** @import { Figure } from "./figure.js" */
/** @import { Point } from "./meadow.js" */
/** @import { Scene } from "./scene.js" */

/** Five moves and three attacks a second stay under the socket's limit of ten frames. */
const STEP_MS = 200;
const ATTACK_MS = 350;
const STRIDE = 2;
/** The server lets a player hit whatever is in sight. Walking up first only looks better. */
const REACH = { monster: 5, npc: 4, drop: 2, player: 2 };
/** The target died or left while the blow was on its way, or two blows arrived together. */
const HARMLESS_MISSES = ["invalid_target", "out_of_range", "cooldown", "dead"];

/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export class Controls {
  /** @type {Point | undefined} */
  #destination;
  /** @type {Figure | undefined} */
  #target;
  /** @type {Set<string>} */
  #heldKeys = new Set();
  #marker = h("div.placed.destination", { hidden: true });
  #client;
  #up;
  #scene;

  /** @param {Game} game @param {Scene} scene */
  constructor({ client, up }, scene) {
    this.#up = up;
    this.#client = client;
    this.#scene = scene;
    const ground = scene.element;
    ground.append(this.#marker);
    ground.onclick = (click) => click.target === ground && this.walkTo(pointOf(click, ground));
    scene.onChoose = (figure) => this.#choose(figure);
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => this.#heldKeys.delete(event.code));
    addEventListener("blur", () => this.#heldKeys.clear());
    setInterval(() => this.#canAct() && this.#step(), STEP_MS);
    setInterval(() => this.#canAct() && this.#strike(), ATTACK_MS);
  }

  /** @param {Point} point */
  walkTo(point) {
    this.#choose(undefined);
    this.#destination = withinMeadow(point);
    place(this.#marker, this.#destination).hidden = false;
  }

  /** @param {Figure | undefined} figure */
  #choose(figure) {
    this.#target?.element.classList.remove("target");
    figure?.element.classList.add("target");
    this.#target = figure;
    this.#destination = undefined;
    this.#marker.hidden = true;
  }

  #canAct() {
    if (this.#scene.me.hp === 0 || this.#target?.element.isConnected === false) this.#choose(undefined);
    return this.#up.map && this.#scene.me.hp > 0;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const focus = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || focus.closest("input, select, dialog")) return;
    if (DIRECTIONS[event.code]) {
      this.#heldKeys.add(event.code);
      this.#followKeys();
    } else if (event.code === "KeyE") this.#chooseNearest("drop");
    else if (event.code === "Space" && !focus.closest("button, summary")) this.#chooseNearest("monster");
    else return;
    event.preventDefault();
  }

  #followKeys() {
    let { x, y } = this.#scene.me.position;
    for (const key of this.#heldKeys) {
      const [right, down] = DIRECTIONS[key] ?? [0, 0];
      x += right * STRIDE;
      y += down * STRIDE;
    }
    this.#choose(undefined);
    this.#destination = withinMeadow({ x, y });
  }

  /** @param {Figure["kind"]} kind */
  #chooseNearest(kind) {
    const away = (/** @type {Figure} */ figure) => distance(figure.position, this.#scene.me.position);
    const candidates = [...this.#scene.figures.values()].filter((figure) => figure.kind === kind);
    this.#choose(candidates.sort((a, b) => away(a) - away(b))[0]);
  }

  /** @param {Figure} figure */
  #reaches(figure) {
    return distance(this.#scene.me.position, figure.position) <= REACH[figure.kind];
  }

  #step() {
    if (this.#heldKeys.size > 0) this.#followKeys();
    const target = this.#target;
    if (this.#destination) {
      if (distance(this.#scene.me.position, this.#destination) === 0) this.#choose(undefined);
      else this.#moveToward(this.#destination);
    } else if (target && !this.#reaches(target)) {
      this.#moveToward(target.position);
    } else if (target && target.kind !== "monster") {
      this.#choose(undefined);
      this.#use(target).catch(complain);
    }
  }

  /** A move has no reply, so the player is drawn where it leads at once. @param {Point} goal */
  #moveToward(goal) {
    const { x, y } = this.#scene.me.position;
    const share = Math.min(1, STRIDE / distance({ x, y }, goal));
    const [dx, dy] = [Math.round((goal.x - x) * share), Math.round((goal.y - y) * share)];
    this.#client.world.move({ dx, dy }).catch(complain);
    this.#scene.moveMe({ x: x + dx, y: y + dy });
  }

  /** @param {Figure} figure */
  async #use({ kind, id }) {
    if (kind === "drop") return void (await this.#client.world.pickup({ dropId: id }));
    await this.#client.quest.talk({ npcId: id });
    toast("The elder: “Two wolves and one bone, then come back to me.”");
  }

  #strike() {
    const target = this.#target;
    // Monsters never stand still, so a blow reaches further than the walk does.
    if (target?.kind !== "monster" || distance(this.#scene.me.position, target.position) > 2 * REACH.monster)
      return;
    this.#client.world.attack({ targetId: target.id }).catch((error) => {
      if (!(error instanceof NythrosError && HARMLESS_MISSES.includes(error.reason))) complain(error);
    });
  }
}
