/** @import { Methods } from "../retry.js" */
/** @import { Call, OptionalCall, Page, Paging, Roll, Target } from "./shapes.js" */

/** @typedef {{ guildId: string }} Guild */
/** @typedef {"leader" | "officer" | "member"} Role */

/**
 * @typedef {object} GuildSummary
 * @property {string} guildId
 * @property {string} name
 * @property {string} leaderUid
 * @property {number} memberCount
 * @property {number} maxMembers
 * @property {boolean} open
 */

/** @param {Methods} methods */
export function guild({ once, repeatable }) {
  return {
    /** @type {Call<Guild & { name?: string, maxMembers?: number }, Guild>} */
    create: once("guild:create"),
    /** @type {Call<Guild, Guild>} */
    apply: once("guild:apply"),
    /**
     * Enters an open guild, or founds one if the id is unknown.
     * @type {Call<Guild, Guild>}
     */
    join: once("guild:join"),
    /** @type {Call<Guild, Guild>} */
    leave: once("guild:leave"),
    /** @type {Call<Guild & Target & { accept: boolean }, Guild>} */
    approve: once("guild:approve"),
    /** @type {Call<Guild & { notice: string }, Guild>} */
    notice: once("guild:notice"),
    /** @type {Call<Guild & Target, Guild>} */
    kick: once("guild:kick"),
    /** @type {Call<Guild & Target & { role: "officer" | "member" }, Guild & { role: Role }>} */
    promote: once("guild:promote"),
    /** @type {Call<Guild & Target, Guild>} */
    transfer: once("guild:transfer"),
    /** @type {Call<Guild & { open: boolean }, Guild>} */
    access: once("guild:access"),
    /** @type {Call<Guild, Guild>} */
    disband: once("guild:disband"),
    /** @type {OptionalCall<Partial<Guild> & Paging, GuildSummary & Roll & Page & { notice: string, roles: Role[] }>} */
    info: repeatable("guild:info"),
    /** @type {Call<Guild & Paging, Guild & Roll & Page>} */
    applications: repeatable("guild:applications"),
    /** @type {Call<{ query: string } & Paging, { guilds: GuildSummary[] } & Page>} */
    search: repeatable("guild:search"),
  };
}
