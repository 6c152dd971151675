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
    enter: async (payload) => {
      const admission = await repeatable("map:enter")(payload);
      await seat.take(admission);
      return admission;
    },
    /**
     * Moves the location and the channel chat alone, for a game whose world is on a server of its own.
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
