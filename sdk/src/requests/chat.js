/** @import { Methods } from "../retry.js" */
/** @import { Call, OptionalCall, Page, Paging, Players, Target } from "./shapes.js" */

/** @typedef {"world" | "channel" | "team" | "guild" | "private"} Scope */

/**
 * @typedef {object} ChatMessage
 * @property {number} id Rises across all scopes.
 * @property {number} sentAt
 * @property {Scope | "system"} scope
 * @property {string} content
 * @property {string} fromUid Empty for the system.
 * @property {string} [fromName]
 * @property {string} [toUid]
 */

/**
 * @typedef {object} Draft
 * @property {Scope} scope
 * @property {string} content
 * @property {string} [targetUid] For the scope `private`.
 * @property {boolean} [keep] Keeps a private message for a target who is offline.
 * @property {string} [mapId]
 * @property {string} [channelId]
 */

/** @typedef {{ scope?: Scope, targetUid?: string, after?: number, before?: number, limit?: number }} HistoryQuery */

/** @typedef {{ messages: ChatMessage[], cursor: number, more: boolean, gap: boolean, latestId: number }} HistoryPage */

/** @param {Methods} methods */
export function chat({ once, repeatable }) {
  return {
    /**
     * The sender gets no `chat:message` for it.
     * @type {Call<Draft, { id: number, sentAt: number }>}
     */
    send: (payload) => once("chat:send")({ ...payload, ack: true }),
    /** @type {OptionalCall<HistoryQuery, HistoryPage>} */
    history: repeatable("chat:history"),
    /** @type {OptionalCall<Paging, Players & Page & { counts: number[] }>} */
    unread: repeatable("chat:unread"),
    /** @type {Call<Target>} */
    read: once("chat:read"),
  };
}
