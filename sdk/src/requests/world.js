/** @import { Methods } from "../retry.js" */
/** @import { Stack } from "./economy.js" */
/** @import { Call } from "./shapes.js" */

/** @typedef {{ x: number, y: number }} Position */
/** @typedef {{ attackerId: string, targetId: string, damage: number, hp: number }} Hit */
/** @typedef {{ code: "ok", position: Position }} Revival */

/**
 * @param {Methods} methods
 * @param {(type: string, payload: object) => Promise<void>} tell Sends a frame that has no reply.
 */
export function world({ once }, tell) {
  return {
    /**
     * Resolves once it is sent, since a move has no reply. A refusal comes as the push `error`.
     * @type {Call<{ dx?: number, dy?: number }, void>}
     */
    move: (payload) => tell("move", { ...payload }),
    /** @type {Call<{ targetId: string }, Hit>} */
    attack: once("attack"),
    /** @type {Call<{ dropId: string }, Stack>} */
    pickup: once("pickup"),
    /** @type {() => Promise<Revival>} */
    revive: once("player:revive"),
  };
}
