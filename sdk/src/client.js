import { ChatFeed } from "./chat-feed.js";
import { Line } from "./line.js";
import { Listeners } from "./listeners.js";
import { MapSeat } from "./map-seat.js";
import { account } from "./requests/account.js";
import { auction } from "./requests/auction.js";
import { chat } from "./requests/chat.js";
import { economy } from "./requests/economy.js";
import { friend } from "./requests/friend.js";
import { guild } from "./requests/guild.js";
import { leaderboard } from "./requests/leaderboard.js";
import { mail } from "./requests/mail.js";
import { map } from "./requests/map.js";
import { quest } from "./requests/quest.js";
import { team } from "./requests/team.js";
import { world } from "./requests/world.js";
import { methodsOn } from "./retry.js";
import { CLOSE_NORMAL } from "./socket.js";

/** @import { Credential, Welcome } from "./login.js" */
/** @import { FrameRate } from "./pacer.js" */
/** @import { Pushes, Status } from "./pushes.js" */
/** @import { ChatMessage } from "./requests/chat.js" */
/** @import { Frame, ObservedFrame } from "./socket.js" */

/**
 * @typedef {object} ConnectOptions
 * @property {string} url The gateway, such as `ws://127.0.0.1:18285`.
 * @property {Credential} credential
 * @property {string} [mapId] A map to enter at once.
 * @property {(frame: ObservedFrame) => void} [onFrame] Sees every frame, passwords and tokens included.
 * @property {number} [version] The game's own, for a server that refuses old ones.
 * @property {number} [chatCursor] An earlier client's, to get the chat since. By default chat starts now.
 * @property {number} [timeoutMs] How long a call is tried: 30 s.
 * @property {number} [reconnectForMs] How long a broken line is tried: 5 minutes. With 0, it closes at once.
 * @property {FrameRate} [frameRate] The server's limit on a socket: 10 a second, 20 at once. A rate of 0 is none.
 * @property {new (url: string) => any} [WebSocket] Another implementation than the platform's.
 */

/** An action in the world that has waited this long is no longer what the player wants. */
const WORLD_TIMEOUT_MS = 3_000;
/** Far more mails than arrive between the two copies of one `mail:new`. */
const REMEMBERED_MAILS = 1_000;

/**
 * Logs in, and enters `mapId` if there is one.
 * @param {ConnectOptions} options
 * @returns {Promise<Client>}
 */
export function connect(options) {
  return Client.connect(options);
}

/** A player's session. Get one from `connect`. */
export class Client {
  #listeners = new Listeners();
  #gateway;
  #seat;
  #chatFeed;
  #welcome = /** @type {Welcome} */ ({});
  /** @type {Set<string>} */
  #announcedMails = new Set();

  /** @param {ConnectOptions} options */
  static async connect(options) {
    const { url, credential, mapId, version, chatCursor } = options;
    const client = new Client(options);
    try {
      await client.#gateway.open({ url, auth: { ...credential, mapId, version } });
      const { uid, token, map } = client.#welcome;
      await Promise.all([client.#chatFeed.start(uid, chatCursor), map && client.#seat.take({ token, map })]);
    } catch (error) {
      client.close();
      throw error;
    }
    // A timer, since it runs only after the code that awaits this has added its listeners.
    setTimeout(() => client.#listeners.release());
    return client;
  }

  /**
   * @private
   * @param {ConnectOptions} options
   */
  constructor({
    url,
    version,
    onFrame,
    timeoutMs = 30_000,
    reconnectForMs = 300_000,
    frameRate = { perSecond: 10, burst: 20 },
    WebSocket = globalThis.WebSocket,
  }) {
    const settings = { WebSocket, onFrame, frameRate, reconnectForMs };
    const onPush = (/** @type {Frame} */ frame) => this.#route(frame);
    const onStatus = (/** @type {Status} */ status) => this.#report(status);
    const onGateway = methodsOn(() => this.#gateway, timeoutMs);
    const onMap = methodsOn(() => this.#seat.line, WORLD_TIMEOUT_MS);

    this.#gateway = new Line("json", settings, {
      nextTicket: async () => ({ url, auth: { resumeToken: this.resumeToken, version } }),
      onWelcome: (welcome) => {
        const hasResumed = this.#welcome.uid !== undefined;
        this.#welcome = welcome;
        if (hasResumed) this.#chatFeed.catchUp();
      },
      onPush,
      onStatus,
    });
    this.#seat = new MapSeat(settings, { admit: onGateway.repeatable("map:enter"), version, onPush, onStatus });
    this.#chatFeed = new ChatFeed(onGateway.repeatable("chat:history"), this.#listeners, this.#gateway.closed);

    this.map = map(onGateway, this.#seat);
    this.account = account(onGateway, {
      update: (changes) => (this.#welcome = { ...this.#welcome, ...changes }),
      whileOffMap: (work) => this.#seat.whileAway(work),
    });
    this.chat = chat(onGateway);
    this.team = team(onGateway);
    this.guild = guild(onGateway);
    this.friend = friend(onGateway);
    this.leaderboard = leaderboard(onGateway);
    this.economy = economy(onGateway);
    this.auction = auction(onGateway);
    this.mail = mail(onGateway);
    this.quest = quest(onGateway, onMap);
    this.world = world(onMap, async (type, payload) =>
      this.#seat.line.inTurn(performance.now() + WORLD_TIMEOUT_MS, (socket) => socket.tell(type, payload)),
    );
  }

  /** The gateway's latest `auth_ok`. */
  get welcome() {
    return this.#welcome;
  }

  get uid() {
    return this.#welcome.uid;
  }

  /** The display name, if the player has one. */
  get name() {
    return this.#welcome.name;
  }

  /** Logs in again without the credential. Keep it as you would a password. */
  get resumeToken() {
    return this.#welcome.resumeToken;
  }

  /** The player's entity, while they are on a map. */
  get entityId() {
    return this.#seat.entityId;
  }

  /** The player's map and channel, while they are on a map. */
  get location() {
    return this.#seat.assignment;
  }

  /** How far chat has been emitted. Pass it to a later `connect` to miss nothing in between. */
  get chatCursor() {
    return this.#chatFeed.cursor;
  }

  /**
   * @template {keyof Pushes | (string & {})} Type Any other is a push of the game's own.
   * @param {Type} type
   * @param {(payload: Type extends keyof Pushes ? Pushes[Type] : unknown) => void} listener
   * @returns {() => void} Removes the listener.
   */
  on(type, listener) {
    return this.#listeners.add(type, listener);
  }

  /** Closes the sockets and fails the calls under way. The resume token stays good. */
  close() {
    this.#gateway.close();
  }

  /** @param {Frame} frame */
  #route({ type, payload }) {
    if (type === "chat:message") return this.#chatFeed.receive(/** @type {ChatMessage} */ (payload));
    if (type === "chat:resync") this.#chatFeed.catchUp();
    if (type === "mail:new" && !this.#isNewMail(payload.mailId)) return;
    this.#listeners.emit(type, payload);
  }

  /**
   * Both lines announce a mail, and either may be down, so the first to do so counts.
   * @param {string} mailId
   */
  #isNewMail(mailId) {
    if (this.#announcedMails.has(mailId)) return false;
    const [oldest] = this.#announcedMails.add(mailId);
    if (this.#announcedMails.size > REMEMBERED_MAILS) this.#announcedMails.delete(oldest);
    return true;
  }

  /** @param {Status} status */
  #report(status) {
    const { line, state, code = CLOSE_NORMAL, reason = "" } = status;
    if (line === "json" && state === "closed") this.#seat.leave({ code, reason });
    this.#listeners.emit("status", status);
  }
}
