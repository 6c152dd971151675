/** @import { Methods } from "../retry.js" */
/** @import { Call, Players } from "./shapes.js" */

/**
 * @typedef {object} Session
 * @property {(changes: { name?: string, resumeToken?: string }) => void} update
 * @property {<Result>(work: () => Promise<Result>) => Promise<Result>} whileOffMap
 */

/**
 * @param {Methods} methods
 * @param {Session} session
 */
export function account({ once, repeatable }, session) {
  return {
    /**
     * Gives a password to an account that has none.
     * @type {Call<{ username: string, password: string }>}
     */
    link: once("account:link"),
    /** @type {Call<{ oldPassword: string, newPassword: string }, { resumeToken: string }>} */
    password: (payload) =>
      // The server would close the map socket as if the player had logged in elsewhere.
      session.whileOffMap(async () => {
        const reply = await once("account:password")(payload);
        session.update({ resumeToken: reply.resumeToken });
        return reply;
      }),
    /** @type {Call<{ name: string }, { name: string }>} */
    rename: async (payload) => {
      const reply = await repeatable("account:rename")(payload);
      session.update({ name: reply.name });
      return reply;
    },
    /** @type {Call<{ uids: string[] }, Players>} */
    names: repeatable("account:names"),
    /** @type {Call<{ name: string }, { uid: string }>} */
    find: repeatable("account:find"),
    /**
     * Voids the resume token. The client then closes.
     * @type {() => Promise<{}>}
     */
    logout: once("account:logout"),
  };
}
