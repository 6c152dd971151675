// Types that several families of requests share.

/**
 * @template Payload
 * @template [Reply={}]
 * @typedef {(payload: Payload) => Promise<Reply>} Call
 */

/**
 * @template Payload
 * @template [Reply={}]
 * @typedef {(payload?: Payload) => Promise<Reply>} OptionalCall A call whose fields are all optional.
 */

/** @typedef {{ opKey?: string }} Keyed Give a key of your own to make a call happen once across restarts too. */
/** @typedef {{ cursor?: string, limit?: number }} Paging */
/** @typedef {{ nextCursor?: string }} Page */
/** @typedef {{ targetUid: string }} Target */
/** @typedef {{ uids: string[], names: string[] }} Players In the same order. A name is empty for none. */
/** @typedef {Players & { online: boolean[] }} Roll */

export {};
