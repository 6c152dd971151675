/** @import { Methods } from "../retry.js" */
/** @import { Stack } from "./economy.js" */
/** @import { Call, Keyed } from "./shapes.js" */

/**
 * @typedef {object} Quests Lists in the same order.
 * @property {string[]} questIds
 * @property {string[]} names
 * @property {number[]} counts
 * @property {number[]} required
 * @property {boolean[]} completed
 * @property {boolean[]} rewarded
 * @property {boolean[]} locked
 * @property {Stack[][]} rewards
 * @property {(number | null)[]} resetsAt
 */

/**
 * @param {Methods} methods
 * @param {Methods} onMap
 */
export function quest({ keyed, repeatable }, onMap) {
  return {
    /** @type {() => Promise<Quests>} */
    list: repeatable("quest:list"),
    /** @type {Call<{ questId: string } & Keyed, { rewards: Stack[] }>} */
    claim: keyed("quest:claim"),
    /**
     * Needs a map.
     * @type {Call<{ npcId: string }>}
     */
    talk: onMap.once("quest:talk"),
  };
}
