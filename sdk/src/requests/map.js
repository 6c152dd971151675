/** @import { Methods } from "../retry.js" */
/** @import { Admission, MapSeat } from "../map-seat.js" */
/** @import { Call } from "./shapes.js" */

/** @typedef {{ mapId: string, channelId: string }} Channel */

/**
 * @param {Methods} methods
 * @param {MapSeat} seat
 */
export function map({ repeatable }, seat) {
  return {
    /**
     * Also moves the map socket there.
     * @type {Call<{ mapId: string }, Admission>}
     */
    enter: (payload) => seat.enter(payload),
    /**
     * Gives the address and the token alone, for a game whose world is on a server of its own.
     * @type {Call<{ mapId: string }, Admission>}
     */
    admission: repeatable("map:enter"),
    /**
     * Moves the location and the channel chat to the channel of the last admission.
     * @type {Call<Channel & { x?: number, y?: number }, Channel>}
     */
    join: repeatable("map:join"),
    /**
     * Closes the map socket.
     * @type {() => void}
     */
    leave: () => seat.leave(),
  };
}
