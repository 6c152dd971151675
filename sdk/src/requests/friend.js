/** @import { Methods } from "../retry.js" */
/** @import { Call, OptionalCall, Page, Paging, Players, Roll, Target } from "./shapes.js" */

/** @param {Methods} methods */
export function friend({ once, repeatable }) {
  return {
    /** @type {Call<Target>} */
    apply: once("friend:apply"),
    /** @type {Call<Target>} */
    accept: once("friend:accept"),
    /** @type {Call<Target>} */
    reject: once("friend:reject"),
    /** @type {Call<Target>} */
    withdraw: once("friend:withdraw"),
    /** @type {Call<Target>} */
    remove: once("friend:remove"),
    /** @type {Call<Target>} */
    block: once("friend:block"),
    /** @type {Call<Target>} */
    unblock: once("friend:unblock"),
    /** @type {OptionalCall<Paging, Roll & Page>} */
    list: repeatable("friend:list"),
    /** @type {OptionalCall<{ sent?: boolean } & Paging, Players & Page>} */
    requests: repeatable("friend:requests"),
    /** @type {OptionalCall<Paging, Players & Page>} */
    blocked: repeatable("friend:blocked"),
  };
}
