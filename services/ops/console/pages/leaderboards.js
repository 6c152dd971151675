import { call } from "../lib/api.js";
import { card, empty, loaded } from "../lib/cards.js";
import { ask } from "../lib/dialogs.js";
import { action, badge, h, muted, page } from "../lib/dom.js";
import { counted, number, time } from "../lib/format.js";
import { link, playerLink, redraw } from "../lib/routes.js";
import { pagedTable, table } from "../lib/tables.js";

/** @import { Season } from "../lib/messages.js" */

const PAGE_ROWS = 50;
const SCORE = new Intl.NumberFormat("en", { maximumFractionDigits: 20 });

/** @param {URLSearchParams} query */
export function leaderboardsPage(query) {
  const chosen = query.get("board") ?? "";
  const season = Number(query.get("season")) || 0;
  const detail = loaded(async () => {
    const board = chosen || (await call("LeaderboardService/ListBoards")).board_ids[0];
    return board ? boardCards(board, season) : card("Standings", empty("No score has been reported yet."));
  });
  return page(
    { title: "Leaderboards", lead: "The standings of the running season, and of those that are kept." },
    h("div.split", {}, card("Boards", boards()), detail),
  );
}

function boards() {
  /** @param {string} cursor */
  const load = async (cursor) => {
    const { board_ids, next_cursor } = await call("LeaderboardService/ListBoards", { cursor });
    return { rows: board_ids, next_cursor };
  };
  return pagedTable(load, "None yet.", [["Id", (board) => link(board, "leaderboards", { board })]]);
}

/** @param {string} board_id @param {number} season 0 for the running one. */
async function boardCards(board_id, season) {
  const [{ seasons }, { size }] = await Promise.all([
    call("LeaderboardService/ListSeasons", { board_id }),
    call("LeaderboardService/Size", { board_id, season }),
  ]);
  const running = seasons[0].number;
  const shown = season || running;
  const tools = [
    muted(counted(size, "player")),
    shown === running && action("Close season", () => closeSeason(board_id, running), "danger"),
  ];
  const seasonTable = table(seasons, "No seasons.", [
    [
      "Season",
      (it) => link(`Season ${it.number}`, "leaderboards", { board: board_id, season: `${it.number}` }),
    ],
    ["State", seasonState],
    ["Start", (season) => time(season.started_at_ms)],
    ["End", (season) => time(season.ends_at_ms, "Not scheduled")],
  ]);
  return h(
    "div.pile",
    {},
    card(`${board_id}, season ${shown}`, standings(board_id, season, size, shown === running), tools),
    card("Seasons", seasonTable),
  );
}

/** @param {Season} season */
function seasonState({ closed, rewarded }) {
  if (!closed) return badge("Running", "good");
  return rewarded ? badge("Closed") : badge("Sending rewards", "info");
}

/** @param {string} board_id @param {number} season @param {number} size @param {boolean} running */
function standings(board_id, season, size, running) {
  /** @param {string} cursor */
  const load = async (cursor) => {
    const offset = Number(cursor);
    const { rows } = await call("LeaderboardService/Top", { board_id, season, offset, n: PAGE_ROWS });
    // The standings are worth showing even while the service that has the names is down.
    const uids = rows.map((row) => row.uid);
    const { names } = await call("ProfileService/GetNames", { uids }).catch(() => ({ names: [] }));
    const next_cursor = offset + PAGE_ROWS < size ? String(offset + PAGE_ROWS) : "";
    return { rows: rows.map((row, at) => ({ ...row, name: names[at] })), next_cursor };
  };
  return pagedTable(load, "Nobody has a score in this season.", [
    ["Rank", (row) => number(row.rank)],
    ["Player", (row) => playerLink(row.uid, row.name)],
    ["Score", (row) => SCORE.format(row.score), "right"],
    ["", (row) => running && action("Remove", () => remove(board_id, row.uid)), "right"],
  ]);
}

/** @param {string} board_id @param {string} uid */
function remove(board_id, uid) {
  ask({
    title: `Remove ${uid} from ${board_id}?`,
    text: "Their score in the running season is deleted.",
    verb: "Remove",
    danger: true,
    run: () => call("LeaderboardService/Remove", { board_id, uid }),
    after: redraw,
    done: `${uid} was removed.`,
  });
}

/** @param {string} board_id @param {number} season */
function closeSeason(board_id, season) {
  ask({
    title: `Close season ${season} of ${board_id}?`,
    text: "The standings become final, rewards are mailed, and the next season starts. It cannot be undone.",
    verb: "Close season",
    danger: true,
    run: (_, op_key) => call("LeaderboardService/CloseSeason", { op_key, board_id }),
    after: redraw,
    done: "The season is closed.",
  });
}
