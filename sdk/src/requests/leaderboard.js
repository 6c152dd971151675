/** @import { Methods } from "../retry.js" */
/** @import { Call } from "./shapes.js" */

/** @typedef {{ boardId: string, season?: number }} Board By default its running season. */
/** @typedef {{ boardId: string, ranks: number[], uids: string[], scores: number[], names?: string[] }} Rows */
/** @typedef {{ season: number, startedAt?: number, endsAt?: number, closed: boolean }} Season */

/** @param {Methods} methods */
export function leaderboard({ repeatable }) {
  return {
    /** @type {Call<Board & { n: number, offset?: number }, Rows>} */
    top: repeatable("leaderboard:top"),
    /** @type {Call<Board & { n?: number }, Rows>} */
    around: repeatable("leaderboard:around"),
    /** @type {Call<Board, Rows>} */
    friends: repeatable("leaderboard:friends"),
    /** @type {Call<Board, Rows>} */
    guild: repeatable("leaderboard:guild"),
    /** @type {Call<Board, { boardId: string, uid: string, rank: number | null, score: number | null }>} */
    rank: repeatable("leaderboard:rank"),
    /** @type {Call<{ boardId: string }, { boardId: string, seasons: Season[] }>} */
    seasons: repeatable("leaderboard:seasons"),
  };
}
