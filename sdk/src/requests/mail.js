/** @import { Methods } from "../retry.js" */
/** @import { Stack } from "./economy.js" */
/** @import { Call, Keyed, OptionalCall, Page, Paging } from "./shapes.js" */

/** @typedef {{ mailId: string }} Mail */

/**
 * @typedef {object} Mails Lists in the same order.
 * @property {string[]} mailIds
 * @property {string[]} titles
 * @property {string[]} bodies
 * @property {boolean[]} hasAttachments False once they are claimed.
 * @property {string[]} fromUids Only a label, such as `auction`, unless `fromPlayer`.
 * @property {boolean[]} fromPlayer
 * @property {Stack[][]} attachments
 * @property {boolean[]} read
 * @property {number[]} sentAt
 * @property {(number | null)[]} expiresAt
 */

/** @param {Methods} methods */
export function mail({ keyed, once, repeatable }) {
  return {
    /** @type {OptionalCall<{ newestFirst?: boolean } & Paging, Mails & Page>} */
    list: repeatable("mail:list"),
    /** @type {() => Promise<{ total: number, unread: number, unclaimed: number }>} */
    count: repeatable("mail:count"),
    /** @type {Call<Mail | { all: true }>} */
    read: once("mail:read"),
    /** @type {Call<Mail & Keyed, Mail & { attachments: Stack[] }>} */
    claim: keyed("mail:claim"),
    /**
     * Claims up to 100. Call again while `more` is true.
     * @type {OptionalCall<Keyed, { mailIds: string[], attachments: Stack[], more: boolean }>}
     */
    claimAll: keyed("mail:claimAll"),
    /** @type {Call<Mail>} */
    delete: once("mail:delete"),
    /** @type {Call<{ toUid: string, title?: string, body?: string, attachments?: Stack[] } & Keyed, Mail>} */
    send: keyed("mail:send"),
  };
}
