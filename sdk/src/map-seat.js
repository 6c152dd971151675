import { localError } from "./error.js";
import { Line } from "./line.js";

/** @import { LineOwner, LineSettings } from "./line.js" */
/** @import { Assignment } from "./login.js" */

/** @typedef {{ token: string, map: Assignment }} Admission */

/**
 * @typedef {Pick<LineOwner, "onPush" | "onStatus"> & {
 *   version: number | undefined,
 *   admit: (payload: { mapId: string }) => Promise<Admission>,
 * }} SeatOwner
 */

/** The player's place in the world: the map line, which is a new one for each map. */
export class MapSeat {
  #settings;
  #owner;
  /** @type {Line | undefined} */
  #line;
  /** Counts the entries and leavings asked for, so that one which has been overtaken gives way. */
  #wishes = 0;
  /** @type {Assignment | undefined} */
  assignment;
  /** @type {string | undefined} */
  entityId;

  /**
   * @param {LineSettings} settings
   * @param {SeatOwner} owner
   */
  constructor(settings, owner) {
    this.#settings = settings;
    this.#owner = owner;
  }

  get line() {
    if (!this.#line) throw localError("not_on_map", "enter a map first");
    return this.#line;
  }

  /** @param {{ mapId: string }} payload */
  async enter(payload) {
    const wish = ++this.#wishes;
    const admission = await this.#owner.admit(payload);
    if (wish !== this.#wishes) throw localError("closed", "the player has since left, or chosen another map");
    await this.take(admission);
    return admission;
  }

  /** @param {Admission} admission */
  async take(admission) {
    this.#leaveQuietly();
    const { admit, onPush, onStatus, version } = this.#owner;
    const ticket = () => ({ url: admission.map.wsAddress, auth: { token: admission.token, version } });
    const line = new Line("map", this.#settings, {
      nextTicket: async () => {
        admission = await admit({ mapId: admission.map.mapId });
        return ticket();
      },
      onWelcome: ({ id }) => {
        this.entityId = id;
        this.assignment = admission.map;
      },
      onPush,
      onStatus: (status) => {
        if (this.#line !== line) return;
        if (status.state === "closed") this.#forget();
        onStatus(status);
      },
    });
    this.#line = line;
    await line.open(ticket());
  }

  /** @param {{ code: number, reason: string }} [ending] */
  leave(ending) {
    this.#wishes++;
    this.#line?.close(ending);
  }

  /**
   * Leaves the map for as long as `work` takes.
   * @template Result
   * @param {() => Promise<Result>} work
   */
  async whileAway(work) {
    const [mapId, wish] = [this.assignment?.mapId, this.#wishes];
    this.#leaveQuietly();
    try {
      return await work();
    } finally {
      // The caller needs the work's outcome, whether or not the way back is open.
      if (mapId && wish === this.#wishes) {
        await this.enter({ mapId }).catch(({ reason }) => {
          if (reason !== "closed") this.#owner.onStatus({ line: "map", state: "closed", reason });
        });
      }
    }
  }

  /** Without a `closed` status, for when another socket is about to follow. */
  #leaveQuietly() {
    const line = this.#line;
    this.#forget();
    line?.close();
  }

  #forget() {
    this.#line = this.assignment = this.entityId = undefined;
  }
}
