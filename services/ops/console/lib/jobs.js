// What the pages share about jobs: submitting one, and showing where it stands.

import { call } from "./api.js";
import { badge, h, muted, noted } from "./dom.js";
import { number, time, words } from "./format.js";
import { go, link } from "./routes.js";

/** @import { Tone } from "./dom.js" */
/** @import { Event, Job } from "./messages.js" */
/** @import { Column } from "./tables.js" */

export const ITEM_STATES = /** @type {const} */ (["succeeded", "skipped", "failed", "unknown", "pending"]);

/** @type {Record<string, Tone>} */
const TONES = {
  planning: "info",
  running: "info",
  awaiting_approval: "warn",
  needs_attention: "bad",
  done: "good",
};

/** Submits a plan and opens its job. @param {string} op_key @param {object} plan */
export async function submitPlan(op_key, plan) {
  const plan_json = JSON.stringify({ format: 1, ...plan });
  const { job } = await call("JobService/Submit", { op_key, plan_json });
  go("job", { id: job.job_id });
}

/** @param {Job} job */
export const stateBadge = (job) => badge(words(job.state), TONES[job.state]);

/** @param {Job} job */
const itemCount = (job) => ITEM_STATES.reduce((sum, state) => sum + job.counts[state], 0);

/** @param {Job} job */
export function progressBar(job) {
  const parts = ITEM_STATES.map((state) => {
    const part = h("span", { className: state });
    part.style.width = `${(100 * job.counts[state]) / Math.max(itemCount(job), 1)}%`;
    return part;
  });
  const ariaLabel = ITEM_STATES.map((state) => `${number(job.counts[state])} ${state}`).join(", ");
  return h("div.progress", { role: "img", ariaLabel, title: ariaLabel }, parts);
}

/** @type {Column<Job>[]} */
export const JOB_COLUMNS = [
  ["Job", (job) => noted(link(job.summary, "job", { id: job.job_id }), h("code", {}, job.job_id))],
  ["State", stateBadge],
  [
    "Progress",
    (job) => noted(progressBar(job), `${number(job.counts.succeeded)} of ${number(itemCount(job))}`),
  ],
  ["Author", (job) => job.author],
  ["Created", (job) => time(job.created_at_ms)],
];

/** @type {Column<Event>[]} */
export const EVENT_COLUMNS = [
  ["Time", (event) => time(event.time_ms)],
  ["Operator", (event) => event.operator || muted("automatic")],
  // "LedgerService/SetFrozen" reads as "Set frozen".
  ["Action", (event) => words(event.action.replace(/.*\//, "").replace(/\B[A-Z]/g, " $&"))],
];
