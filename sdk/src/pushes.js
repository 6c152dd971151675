// What `client.on` can listen for.

/** @import { ChatMessage } from "./requests/chat.js" */
/** @import { Movement, Stack } from "./requests/economy.js" */
/** @import { Hit, Position, Revival } from "./requests/world.js" */

/** @typedef {"json" | "map"} LineName */

/**
 * @typedef {object} Status
 * @property {LineName} line
 * @property {"connected" | "reconnecting" | "closed"} state
 * @property {number} [code] The WebSocket's close code.
 * @property {string} [reason]
 */

/** @typedef {{ id: string, position?: Position, itemId?: string }} Sighting */

/**
 * @typedef {{
 *   "chat:message": ChatMessage,
 *   "chat:resync": {},
 *   "team:notify": {
 *     type: "invited" | "joined" | "rejected" | "left" | "disbanded" | "kicked" | "transferred",
 *     teamId: string, uid: string, fromUid?: string,
 *   },
 *   "guild:notify": {
 *     type: "approved" | "rejected" | "notice" | "kicked" | "promoted" | "transferred" | "disbanded",
 *     guildId: string, fromUid: string, notice?: string, role?: "officer" | "member", uid?: string,
 *   },
 *   "friend:notify": { type: "applied" | "accepted" | "rejected" | "removed" | "withdrawn", fromUid: string },
 *   "friend:presence": { uid: string, online: boolean },
 *   "economy:changed": { position: string, previous: string, kind: string, movements: Omit<Movement, "holder">[] },
 *   "auction:notify": {
 *     type: "bid" | "sold" | "expired" | "taken_down" | "outbid" | "won" | "refunded",
 *     auctionId: string, itemId: string, count: number, price: number, currency: string,
 *   },
 *   "mail:new": { mailId: string },
 *   "quest:progress": { questId: string, count: number, required: number, completed: boolean },
 *   "item:added": Stack,
 *   entity_enter: Sighting & { position: Position },
 *   entity_leave: Sighting,
 *   entity_moved: { id: string, position: Position },
 *   entity_dead: { id: string },
 *   "monster:spawned": { id: string, typeId: string, position: Position },
 *   "combat:hit": Hit,
 *   "drop:spawned": { dropId: string, itemId: string, x: number, y: number },
 *   "drop:removed": { dropId: string },
 *   "player:stats": { id: string, hp: number, maxHp: number },
 *   "player:revive": Revival,
 *   error: { code: number, message: string },
 *   status: Status,
 *   "chat:gap": { after: number },
 * }} Pushes
 * Each payload by its frame's type. `error` is one that answers no call, such as a refused move. The last two
 * are the SDK's own.
 */

export {};
