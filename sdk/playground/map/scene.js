// Draws what the map line says.

import { h, sprite } from "../lib/dom.js";
import { itemPicture } from "../lib/goods.js";
import { portrait } from "../lib/players.js";
import { complain } from "../lib/toasts.js";
import { action } from "../lib/widgets.js";
import { Figure } from "./figure.js";
import { ELDER, MONSTERS, PLAYER_HP, START, place, placeOverSight, scenery } from "./meadow.js";

/** @import { Game } from "../main.js" */
/** @import { Point } from "./meadow.js" */

const FLOAT_MS = 900;
/** A player's entity is `<uid>@<number>`. @param {string} id */
const uidOf = (id) => id.split("@")[0];

export class Scene {
  /** Everything in sight but the player, by entity id. @type {Map<string, Figure>} */
  figures = new Map();
  /** @type {(figure: Figure) => void} */
  onChoose = () => {};
  #sight = h("div.sight");
  #game;
  #fallen;

  /** @param {Game} game */
  constructor(game) {
    const { client, players } = (this.#game = game);
    const picture = portrait(client.uid);
    this.me = new Figure({
      id: "me",
      kind: "player",
      name: "You",
      picture,
      position: START,
      maxHp: PLAYER_HP,
    });
    this.me.element.classList.add("me");
    const revive = action("Rise again", () => client.world.revive(), "primary");
    this.#fallen = h("p.fallen.row", { hidden: true }, "You have fallen.", revive);
    const keys = h("span.keys", {}, " · or WASD, Space to attack, E to pick up");
    const caption = h("p.caption", {}, "Click to walk, attack or pick up", keys);
    this.element = h(
      "section.map",
      { ariaLabel: "Map" },
      scenery(),
      this.#sight,
      this.me.element,
      caption,
      this.#fallen,
    );
    this.#show(
      new Figure({
        id: ELDER.npcId,
        kind: "npc",
        name: "The elder",
        picture: sprite("elder"),
        position: ELDER.position,
      }),
    );
    this.moveMe(START);
    this.#listen();
    players.addEventListener("change", () => {
      for (const figure of this.figures.values()) {
        if (figure.kind === "player") figure.rename(players.name(uidOf(figure.id)));
      }
    });
  }

  /** @param {Point} position */
  moveMe(position) {
    this.me.moveTo(position);
    placeOverSight(this.#sight, position);
  }

  /** @param {number} hp @param {number} maxHp */
  setMyHealth(hp, maxHp) {
    this.me.maxHp = maxHp;
    this.me.setHp(hp);
    this.#fallen.hidden = hp > 0;
  }

  /** Forgets what was in sight. The next login tells it all again. */
  clear() {
    for (const id of this.figures.keys()) this.#remove(id);
  }

  /** @param {Figure} over @param {string} text @param {"" | "bad" | "gold"} [tone] */
  float(over, text, tone = "") {
    const floater = place(h("span.placed.floater", { className: tone }, text), over.position);
    this.element.append(floater);
    setTimeout(() => floater.remove(), FLOAT_MS);
  }

  #listen() {
    const { client, goods } = this.#game;
    client.on("entity_enter", ({ id, position, itemId }) => this.#add(id, position, itemId));
    client.on("monster:spawned", ({ id, position }) => this.#add(id, position));
    client.on("drop:spawned", ({ dropId, itemId, x, y }) => this.#add(dropId, { x, y }, itemId));
    client.on("entity_moved", ({ id, position }) => this.figures.get(id)?.moveTo(position));
    client.on("entity_leave", ({ id }) => this.#remove(id));
    client.on("drop:removed", ({ dropId }) => this.#remove(dropId));
    client.on("entity_dead", ({ id }) => this.figures.get(id)?.kind === "monster" && this.#remove(id));
    client.on("item:added", (stack) => this.float(this.me, `+ ${goods.describe(stack)}`, "gold"));
    client.on("combat:hit", ({ targetId, damage, hp }) => {
      const target = targetId === client.entityId ? this.me : this.figures.get(targetId);
      if (!target) return;
      target.setHp(hp);
      this.float(target, `−${damage}`, target === this.me ? "bad" : "");
    });
    client.on("player:stats", ({ hp, maxHp }) => this.setMyHealth(hp, maxHp));
    client.on("player:revive", ({ position }) => this.moveMe(position));
  }

  /** @param {string} id @param {Point} position @param {string} [itemId] */
  #add(id, position, itemId) {
    this.#remove(id);
    const figure = id.startsWith("drop-")
      ? this.#drop(id, position, itemId)
      : id.includes("@")
        ? this.#player(id, position)
        : this.#monster(id, position);
    this.figures.set(id, figure);
    this.#show(figure);
  }

  /**
   * @param {string} id
   * @param {Point} position
   * @param {string} [itemId] Unknown for what lay here before login.
   */
  #drop(id, position, itemId) {
    const name = itemId ? this.#game.goods.name(itemId) : "Loot";
    const figure = new Figure({ id, kind: "drop", name, picture: itemPicture(itemId), position });
    figure.element.classList.toggle("sword", itemId === "sword");
    // A kill's drops share one point and are numbered in a row, so the number spreads them out.
    figure.element.style.setProperty("--fan", String((Number(id.split("-").at(-1)) % 3) - 1));
    return figure;
  }

  /** @param {string} id @param {Point} position */
  #player(id, position) {
    const { players } = this.#game;
    const uid = uidOf(id);
    players.meet(uid).catch(complain);
    return new Figure({
      id,
      kind: "player",
      name: players.name(uid),
      picture: portrait(uid),
      position,
      maxHp: PLAYER_HP,
    });
  }

  /** @param {string} id @param {Point} position */
  #monster(id, position) {
    const { name, picture, maxHp } = MONSTERS[id] ?? { name: id, picture: "wolf", maxHp: PLAYER_HP };
    const figure = new Figure({ id, kind: "monster", name, picture: sprite(picture), position, maxHp });
    figure.element.classList.add(picture);
    return figure;
  }

  /** @param {Figure} figure */
  #show(figure) {
    figure.element.onclick = () => this.onChoose(figure);
    this.element.append(figure.element);
  }

  /** @param {string} id */
  #remove(id) {
    this.figures.get(id)?.element.remove();
    this.figures.delete(id);
  }
}
