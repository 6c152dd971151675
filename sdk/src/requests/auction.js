/** @import { Methods } from "../retry.js" */
/** @import { Stack } from "./economy.js" */
/** @import { Call, Keyed, OptionalCall, Page, Paging } from "./shapes.js" */

/** @typedef {{ auctionId: string }} Auction */
/** @typedef {{ listings: Listing[] } & Page} Listings */
/** @typedef {{ soldAt: number, count: number, price: number, currency: string }} Sale */
/** @typedef {{ price: number, startingBid?: number } | { price?: number, startingBid: number }} Terms */

/**
 * @typedef {object} Listing
 * @property {string} auctionId
 * @property {string} sellerUid
 * @property {string} itemId
 * @property {number} count
 * @property {string} currency
 * @property {number} [price] Buys the whole lot at once.
 * @property {number} [minBid] The least that the next bid may be.
 * @property {number} [bid]
 * @property {string} [bidderUid]
 * @property {number} listedAt
 * @property {number} endsAt
 */

/**
 * @typedef {object} Search
 * @property {string} [itemId]
 * @property {string} [category]
 * @property {"price" | "ending"} [order]
 * @property {boolean} [descending]
 * @property {string} [currency]
 */

/** @param {Methods} methods */
export function auction({ keyed, repeatable }) {
  return {
    /** @type {Call<Stack & Terms & { currency?: string, seconds?: number } & Keyed, Auction>} */
    sell: keyed("auction:sell"),
    /**
     * The lot comes by mail.
     * @type {Call<Auction & { price: number, currency?: string } & Keyed, { mailId: string }>}
     */
    buy: keyed("auction:buy"),
    /**
     * The reply has `mailId` if the bid bought the lot, and else `endsAt`.
     * @type {Call<Auction & { amount: number, currency?: string } & Keyed, { endsAt?: number, mailId?: string }>}
     */
    bid: keyed("auction:bid"),
    /** @type {Call<Auction & Keyed, { mailId: string }>} */
    cancel: keyed("auction:cancel"),
    /** @type {Call<Auction, { listing: Listing }>} */
    get: repeatable("auction:get"),
    /** @type {OptionalCall<Search & Paging, Listings & { paused: boolean }>} */
    browse: repeatable("auction:browse"),
    /** @type {OptionalCall<Paging, Listings>} */
    mine: repeatable("auction:mine"),
    /** @type {OptionalCall<Paging, Listings>} */
    bids: repeatable("auction:bids"),
    /** @type {Call<{ itemId: string, limit?: number }, { sales: Sale[] }>} */
    sales: repeatable("auction:sales"),
  };
}
