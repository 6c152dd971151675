// What the team, guild and friends panels share.

import { NythrosError } from "../../src/index.js";
import { portrait } from "./players.js";
import { entry } from "./widgets.js";

/** @import { Child } from "./dom.js" */

/** @param {string} uid @param {string} name @param {string} note @param {Child} [actions] */
export function member(uid, name, note, actions) {
  return entry({ picture: portrait(uid), title: name || uid, note }, actions);
}

/** The reply, or null if the player is in no such group. @template T @param {Promise<T>} request */
export function orNone(request) {
  return request.catch((error) => {
    if (error instanceof NythrosError && error.code === 404) return null;
    throw error;
  });
}
