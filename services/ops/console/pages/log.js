import { call } from "../lib/api.js";
import { card } from "../lib/cards.js";
import { h, muted, page } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { EVENT_COLUMNS } from "../lib/jobs.js";
import { holderLink, link, playerLink } from "../lib/routes.js";
import { pagedTable } from "../lib/tables.js";

/** @import { Event } from "../lib/messages.js" */

export function logPage() {
  /** @param {string} cursor */
  const load = async (cursor) => {
    const { actions, next_cursor } = await call("RecordService/ListActions", { cursor });
    return { rows: actions, next_cursor };
  };
  const actions = pagedTable(load, "No operator has done anything yet.", [
    ...EVENT_COLUMNS,
    ["Subject", subject],
    ["Detail", detail],
  ]);
  return page(
    {
      title: "Action log",
      lead: "What operators have done through the console and with jobs, newest first.",
    },
    card("Actions", actions),
  );
}

/** @param {Event} event */
function subject({ action, subject }) {
  if (!subject) return null;
  if (action.startsWith("AuctionService/TakeDown")) return holderLink(subject);
  if (action.startsWith("LeaderboardService/CloseSeason"))
    return link(subject, "leaderboards", { board: subject });
  return action.includes("/") ? playerLink(subject) : link(h("code", {}, subject), "job", { id: subject });
}

/** A call is logged as its request in JSON, which may be cut short. The rest is plain text. @param {Event} event */
function detail({ action, subject, detail }) {
  if (!action.includes("/")) return detail;
  try {
    return Object.entries(JSON.parse(detail))
      .filter(([name, value]) => name !== "op_key" && value !== subject && value !== "")
      .map(([name, value]) => h("div", {}, muted(words(name)), " ", String(value)));
  } catch {
    return detail;
  }
}
