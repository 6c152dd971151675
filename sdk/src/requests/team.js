/** @import { Methods } from "../retry.js" */
/** @import { Call, Roll, Target } from "./shapes.js" */

/** @typedef {{ teamId: string }} Team */

/** @param {Methods} methods */
export function team({ once, repeatable }) {
  return {
    /**
     * Founds a team if need be.
     * @type {Call<Target, Team>}
     */
    invite: once("team:invite"),
    /** @type {Call<Team, Team>} */
    accept: once("team:accept"),
    /** @type {Call<Team, Team>} */
    reject: once("team:reject"),
    /** @type {Call<Team, Team>} */
    leave: once("team:leave"),
    /** @type {Call<Team, Team>} */
    disband: once("team:disband"),
    /** @type {Call<Team & Target, Team>} */
    kick: once("team:kick"),
    /** @type {Call<Team & Target, Team>} */
    transfer: once("team:transfer"),
    /** @type {() => Promise<Team & Roll & { leaderUid: string }>} */
    info: repeatable("team:info"),
  };
}
