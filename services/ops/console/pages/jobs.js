import { call } from "../lib/api.js";
import { card, live } from "../lib/cards.js";
import { h, page } from "../lib/dom.js";
import { JOB_COLUMNS } from "../lib/jobs.js";
import { buttonLink } from "../lib/routes.js";
import { table } from "../lib/tables.js";

const REFRESH_MS = 2000;

/** @param {URLSearchParams} query */
export function jobsPage(query) {
  const cursor = query.get("cursor") ?? "";
  const load = () => call("JobService/ListJobs", { cursor });
  const list = live(REFRESH_MS, load, ({ jobs, next_cursor }) => [
    table(jobs, "No jobs yet. Exports and erasures start from a player's page or the journal.", JOB_COLUMNS),
    next_cursor && h("div.more", {}, buttonLink("Older jobs", "jobs", { cursor: next_cursor })),
  ]);
  return page(
    {
      title: "Jobs",
      lead: "Grants, take-backs, exports and erasures. All but exports need a second operator's approval.",
      actions: buttonLink("New grant", "grant", {}, "primary"),
    },
    card(cursor ? "Older jobs" : "Latest jobs", list),
  );
}
