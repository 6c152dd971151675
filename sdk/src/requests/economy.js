/** @import { Methods } from "../retry.js" */
/** @import { Call, Keyed, OptionalCall, Page, Paging } from "./shapes.js" */

/** @typedef {{ itemId: string, count: number }} Stack For money, `itemId` is the currency. */
/** @typedef {"weapon" | "armor" | "accessory"} Slot */
/** @typedef {{ weapon?: string, armor?: string, accessory?: string }} Equipment */
/** @typedef {{ itemId: string, name: string, tradable: boolean, category?: string, slot?: Slot }} Article */
/** @typedef {{ balances: Stack[], items: Stack[], equipment: Equipment, position: string, frozen: boolean }} Holdings */

/**
 * @typedef {object} Movement
 * @property {"balance" | "bag" | "equipment" | "listing" | "bid" | "parcel"} place
 * @property {string} holder
 * @property {string} itemId
 * @property {number} change
 * @property {number} after
 */

/**
 * @typedef {object} JournalEntry
 * @property {string} position
 * @property {number} time
 * @property {string} kind
 * @property {string} [reason]
 * @property {string} caller
 * @property {string} [opKey]
 * @property {string[]} uids
 * @property {Movement[]} movements
 */

/** @param {Methods} methods */
export function economy({ keyed, repeatable }) {
  return {
    /** @type {() => Promise<Holdings>} */
    holdings: repeatable("economy:holdings"),
    /** @type {OptionalCall<Paging, { entries: JournalEntry[] } & Page>} */
    history: repeatable("economy:history"),
    /** @type {() => Promise<{ currencies: Article[], items: Article[] }>} */
    catalog: repeatable("economy:catalog"),
    /**
     * Makes money from nothing, on a server that allows it.
     * @type {Call<{ count: number, currency?: string } & Keyed>}
     */
    deposit: keyed("economy:deposit"),
    /** @type {Call<{ itemId: string } & Keyed, { equipment: Equipment }>} */
    equip: keyed("equip"),
    /** @type {Call<{ slot: Slot } & Keyed, { equipment: Equipment }>} */
    unequip: keyed("unequip"),
  };
}
