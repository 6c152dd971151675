// The players whom this tab has met, and their display names.

import { h, sprite } from "./dom.js";
import { complain } from "./toasts.js";
import { offer } from "./widgets.js";

/** @import { Client } from "../../src/index.js" */

/** Players rename themselves without a push, so names are read again this often. */
const REREAD_MS = 15_000;

/** Dispatches "change" when a player is met or renamed. */
export class Players extends EventTarget {
  /** @type {Map<string, string>} */
  #names = new Map();
  #client;

  /** @param {Client} client @param {{ json: boolean }} up */
  constructor(client, up) {
    super();
    this.#client = client;
    setInterval(() => up.json && this.#read([...this.#names.keys()]).catch(complain), REREAD_MS);
  }

  /** @param {string} uid */
  name(uid) {
    return this.#names.get(uid) || "A newcomer";
  }

  /** @param {string} uid @param {string} name */
  learn(uid, name) {
    if (this.#names.get(uid) === name) return;
    this.#names.set(uid, name);
    this.dispatchEvent(new Event("change"));
  }

  /** Reads the names that are not known yet. @param {string[]} uids */
  async meet(...uids) {
    await this.#read([...new Set(uids)].filter((uid) => !this.#names.get(uid)));
  }

  /** A list of the other players, which keeps itself current. */
  picker() {
    const select = h("select", { required: true });
    const update = () => {
      const others = [...this.#names.keys()].filter((uid) => uid !== this.#client.uid);
      const options = others.map((uid) => [uid, this.name(uid)]);
      offer(select, options.length > 0 ? options : [["", "Open a second player first"]]);
    };
    this.addEventListener("change", update);
    update();
    return select;
  }

  /** @param {string[]} uids */
  async #read(uids) {
    if (uids.length === 0) return;
    const found = await this.#client.account.names({ uids });
    found.uids.forEach((uid, index) => this.learn(uid, found.names[index]));
  }
}

/** A hero whose colour comes from the uid, so it is the same in every tab. @param {string} uid */
export function portrait(uid) {
  const hue = [...uid].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  const picture = sprite("hero");
  picture.style.color = `hsl(${hue} 75% 60%)`;
  return picture;
}
