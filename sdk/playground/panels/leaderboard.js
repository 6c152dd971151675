// The example game's two boards. Only a game server may report a score.

import { h } from "../lib/dom.js";
import { portrait } from "../lib/players.js";
import { empty, entry, field, live, offer } from "../lib/widgets.js";

const GRPC_PORT_ABOVE_PAGE = 10;
const REPORT = "nythros.leaderboard.v1.LeaderboardService/Report";
const TOP = 20;

/** @param {string} boardId @param {string} uid */
function reportCommand(boardId, uid) {
  const request = JSON.stringify({ board_id: boardId, uid, score: 42, op_key: `score-${Date.now()}` });
  const address = `${location.hostname}:${Number(location.port) + GRPC_PORT_ABOVE_PAGE}`;
  return `grpcurl -plaintext -H 'authorization: Bearer dev' -d '${request}' ${address} ${REPORT}`;
}

/** @type {import("../tabs.js").PanelMaker} */
export function leaderboardPanel({ client }, announce) {
  const board = offer(h("select", { onchange: announce }), [
    ["arena", "Arena"],
    ["time-trial", "Time trial"],
  ]);
  const { element, refresh } = live(
    () => client.leaderboard.top({ boardId: board.value, n: TOP }),
    ({ boardId, uids, ranks, scores, names }) =>
      uids.length > 0
        ? uids.map((uid, index) =>
            entry(
              {
                picture: [h("b.rank", {}, ranks[index]), portrait(uid)],
                title: names?.[index] || uid,
                note: uid === client.uid && "You",
              },
              h("strong", {}, scores[index].toLocaleString("en")),
            ),
          )
        : [
            empty("No scores yet. Only a game server may report one. Play its part in a terminal:"),
            h("pre", {}, reportCommand(boardId, client.uid)),
          ],
  );
  return { content: [h("form.row", {}, field("Board", board)), element], refresh };
}
