// Calls to the console's HTTP API, and the session that they run under.

/** @import { Responses } from "./messages.js" */
/** @typedef {{ name: string, administrator: boolean }} Operator */

const PACKAGES = {
  AccountService: "auth",
  AuctionService: "auction",
  ChannelService: "channel",
  ChatService: "chat",
  FriendService: "friend",
  GuildService: "guild",
  InventoryService: "ledger",
  JobService: "ops",
  LeaderboardService: "leaderboard",
  LedgerService: "ledger",
  MailService: "mail",
  ModerationService: "moderation",
  PresenceService: "presence",
  ProfileService: "profile",
  QuestService: "quest",
  RecordService: "ops",
  TeamService: "team",
};

/** @typedef {`${keyof typeof PACKAGES}/${string}`} Method */

export const session = {
  /** @type {Operator | null} */
  operator: null,
  onChange() {},
  /** @param {Operator | null} operator */
  set(operator) {
    session.operator = operator;
    session.onChange();
  },
};

export class ApiError extends Error {
  /** @param {number} status 0 if nothing answered. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {object} body @returns {Promise<any>} */
export async function post(path, body) {
  const response = await fetch(`api/${path}`, {
    method: "POST",
    // Another site cannot add this header, so it cannot act with the operator's cookie.
    headers: { "content-type": "application/json", "x-nythros-console": "1" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, "The console's server cannot be reached.");
  });
  if (response.ok) return response.json();
  if (response.status === 401 && session.operator) session.set(null);
  // A proxy in between may answer with something other than JSON.
  const { reason = "", message } = await response.json().catch(() => ({}));
  const sentence = message?.replace(`${reason}: `, "") || `The server answered ${response.status}.`;
  throw new ApiError(response.status, sentence);
}

/**
 * @template {Method} M
 * @param {M} method @param {object} [request]
 * @returns {Promise<M extends keyof Responses ? Responses[M] : unknown>}
 */
export function call(method, request = {}) {
  const service = /** @type {keyof typeof PACKAGES} */ (method.split("/")[0]);
  return post(`call/${PACKAGES[service]}.v1.${method}`, request);
}

/** Draw one per form, and keep it for retries. `crypto.randomUUID` is missing on plain http. */
export function drawOpKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return `console-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
