// What the player holds, and how goods are shown.

import { h, sprite } from "./dom.js";
import { complain } from "./toasts.js";

/** @import { Client, Stack } from "../../src/index.js" */

const FREE_COINS = 1000;
const PICTURES = ["sword", "potion", "bone", "coin", "gem", "medal"];

/** Dispatches "change" when `holdings` has been read anew. */
export class Goods extends EventTarget {
  #client;
  #kinds;

  /** @param {Client} client */
  static async load(client) {
    return new Goods(client, await client.economy.catalog(), await client.economy.holdings());
  }

  /**
   * @param {Client} client
   * @param {Awaited<ReturnType<Client["economy"]["catalog"]>>} catalog
   * @param {Awaited<ReturnType<Client["economy"]["holdings"]>>} holdings
   */
  constructor(client, catalog, holdings) {
    super();
    this.#client = client;
    this.#kinds = new Map([...catalog.currencies, ...catalog.items].map((kind) => [kind.itemId, kind]));
    this.holdings = holdings;
    const reread = () => this.#read().catch(complain);
    client.on("economy:changed", reread);
    client.on("chat:resync", reread);
    client.on("status", ({ line, state }) => line === "json" && state === "connected" && reread());
  }

  get coins() {
    return this.holdings.balances.find(({ itemId }) => itemId === "coin")?.count ?? 0;
  }

  /** @param {string} itemId */
  kind(itemId) {
    return this.#kinds.get(itemId);
  }

  /** @param {string} itemId */
  name(itemId) {
    return this.kind(itemId)?.name ?? itemId;
  }

  /** Such as "Sword" or "Coins × 500". @param {Stack} stack */
  describe({ itemId, count }) {
    return count === 1 ? this.name(itemId) : `${this.name(itemId)} × ${count.toLocaleString("en")}`;
  }

  /** Only `nythros dev` lets players pay themselves. */
  getCoins() {
    return this.#client.economy.deposit({ count: FREE_COINS });
  }

  async #read() {
    this.holdings = await this.#client.economy.holdings();
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {string | undefined} itemId */
export function itemPicture(itemId) {
  return sprite(PICTURES.find((name) => name === itemId) ?? "sack");
}

/** @param {number} amount @param {string} [currency] */
export function price(amount, currency = "coin") {
  return h("span.price", { title: currency }, itemPicture(currency), amount.toLocaleString("en"));
}
