// The types of the `auth` frame and its answer.

/**
 * @typedef {{ username: string, password: string, signUp?: boolean }
 *   | { deviceSecret: string }
 *   | { jwt: string }
 *   | { provider: string, credential: string }
 *   | { resumeToken: string }} Credential
 */

/** @typedef {{ wsAddress: string, mapId: string, channelId: string }} Assignment */

/**
 * @typedef {object} Welcome The gateway's `auth_ok`.
 * @property {string} uid
 * @property {string} [name]
 * @property {string} token
 * @property {string} resumeToken
 * @property {Assignment | null} map
 * @property {{ teamId: string, leaderUid: string, members: string[] } | null} team
 * @property {{ guildId: string, members: string[] } | null} guild
 * @property {number} version
 * @property {number} manifestVersion
 * @property {{ chat?: { wsAddress: string }, team?: { wsAddress: string } }} [endpoints]
 */

export {};
