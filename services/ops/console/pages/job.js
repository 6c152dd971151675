import { call, session } from "../lib/api.js";
import { card, live, tabs } from "../lib/cards.js";
import { ask } from "../lib/dialogs.js";
import { action, badge, facts, figure, fill, h, muted, page } from "../lib/dom.js";
import { bytes, counted, number, time, timestamp, words } from "../lib/format.js";
import { field, select } from "../lib/forms.js";
import { stacks } from "../lib/goods.js";
import { EVENT_COLUMNS, ITEM_STATES, progressBar, stateBadge, submitPlan } from "../lib/jobs.js";
import { link, playerLink, redraw } from "../lib/routes.js";
import { pagedTable } from "../lib/tables.js";

/** @import { Item, Job } from "../lib/messages.js" */

const REFRESH_MS = 1000;
const PAGE_ROWS = 25;
const RESOLUTIONS = [
  ["retry", "Send it again under the same op key"],
  ["succeeded", "Record that it succeeded"],
  ["failed", "Record that it failed"],
];

/** @param {URLSearchParams} query */
export function jobPage(query) {
  const job_id = query.get("id") ?? "";
  const [title, lead, actions] = [h("span", {}, "Job"), h("span", {}, job_id), h("div.row")];
  const lists = h("div.pile");
  let drawnState = "";
  const load = () => call("JobService/GetJob", { job_id });
  const standing = live(REFRESH_MS, load, ({ job }) => {
    // Only the counts follow each poll: a button or a list must not change under the operator's hand.
    const state = `${job.state} ${job.linked_job_id} ${job.file_bytes}`;
    if (state !== drawnState) {
      fill(title, words(job.kind), " ", stateBadge(job));
      fill(lead, job.summary);
      fill(actions, jobActions(job));
      fill(lists, card("Items", items(job)), card("Events", events(job)));
    }
    drawnState = state;
    const details = h("div.columns", {}, card("Plan", plan(job)), card("Record", record(job)));
    return h("div.pile", {}, notice(job), card("Progress", progress(job)), details);
  });
  return page({ title, lead, actions }, standing, lists);
}

/** @param {Job} job */
const isOwn = (job) => job.author === session.operator?.name;

/** @param {Job} job */
function notice(job) {
  if (job.state === "needs_attention") {
    return h(
      "p.notice",
      {},
      "Some items have an unknown outcome. Check each in the journal, then resolve it.",
    );
  }
  if (job.state !== "awaiting_approval") return null;
  const next = isOwn(job)
    ? "You wrote this job, so another operator must approve it."
    : "Check the plan first.";
  return h(
    "p.notice",
    {},
    job.approver ? "The approval has expired. " : "Nothing runs until it is approved. ",
    next,
  );
}

/** @param {Job} job */
function progress(job) {
  const counts = ITEM_STATES.map((state) => figure(words(state), number(job.counts[state])));
  return [h("div.inset", {}, progressBar(job)), h("div.figures", {}, counts)];
}

/** @param {Job} job */
function plan(job) {
  const { grant, erase, export_player, export_journal } = JSON.parse(job.plan_json);
  const uid = (erase ?? export_player)?.uid;
  const toList = job.listed > 0;
  const unknownFate = grant?.include_unknown ? "paid all the same" : "left out: see the skipped items";
  return facts({
    Player: uid && [playerLink(uid), job.unknown_players > 0 && muted(" · has no account and has never logged in")],
    From: export_journal && time(export_journal.from_ms, "The first entry"),
    Before: export_journal && time(export_journal.to_ms, "The time of the export"),
    [grant ? "Each gets" : "Each loses"]: stacks(job.stacks),
    "To be paid": grant && job.state === "awaiting_approval" && counted(job.counts.pending, "player"),
    Listed: toList && number(job.listed),
    Repeats: toList && [number(job.repeats), job.repeats > 0 && muted(" · paid once")],
    "Unknown players": toList && [
      number(job.unknown_players),
      job.unknown_players > 0 && muted(` · ${unknownFate}`),
    ],
    "Mail title": grant?.title,
    "Mail body": grant?.body && h("p.prose", {}, grant.body),
    Fingerprint: h("code.long", {}, job.fingerprint),
  });
}

/** @param {Job} job */
function record(job) {
  const linked =
    job.linked_job_id && link(h("code", {}, job.linked_job_id), "job", { id: job.linked_job_id });
  const validity = !job.ended_at_ms && muted(` · until ${timestamp(job.approved_until_ms)}`);
  return facts({
    Id: h("code", {}, job.job_id),
    Author: job.author,
    Created: time(job.created_at_ms),
    "Approved by": job.approver && [job.approver, validity],
    "Cancelled by": job.cancelled_by,
    Ended: job.ended_at_ms > 0 && time(job.ended_at_ms),
    [job.kind === "grant" ? "Take-back" : "Grant"]: linked,
    "Not recovered": stacks(job.missing),
    "Rows written": job.kind.startsWith("export") && number(job.rows),
    File: job.file_expires_at_ms > 0 && fileState(job),
  });
}

/** @param {Job} job */
function fileState({ file_bytes, file_expires_at_ms }) {
  return file_bytes
    ? [bytes(file_bytes), muted(` · kept until ${timestamp(file_expires_at_ms)}`)]
    : "Deleted";
}

/** @param {Job} job */
function jobActions(job) {
  const ended = ["done", "cancelled"].includes(job.state);
  const mayCancel = !ended && job.state !== "cancelling" && (isOwn(job) || session.operator?.administrator);
  const href = `api/download/${encodeURIComponent(job.job_id)}`;
  return [
    mayCancel && action("Cancel job", () => cancel(job), "danger"),
    job.kind === "grant" &&
      ended &&
      job.counts.succeeded > 0 &&
      action("Take back", () => takeBack(job), "danger"),
    job.state === "awaiting_approval" &&
      h("button.primary", { disabled: isOwn(job), onclick: () => approve(job) }, "Approve"),
    job.file_bytes > 0 && h("a.button.primary", { href, download: "" }, "Download ZIP"),
  ];
}

/** @param {Job} job */
function approve({ job_id, fingerprint, summary, kind, counts }) {
  ask({
    title: "Approve this job?",
    text: summary,
    fields: facts({
      Affects: counted(counts.pending, "player"),
      Fingerprint: h("code.long", {}, fingerprint),
    }),
    verb: "Approve and run",
    danger: kind !== "grant",
    run: () => call("JobService/Approve", { job_id, fingerprint }),
    after: redraw,
  });
}

/** @param {Job} job */
function cancel({ job_id }) {
  ask({
    title: "Cancel this job?",
    text: "What has not started is skipped. What has happened stays.",
    verb: "Cancel job",
    danger: true,
    run: () => call("JobService/Cancel", { job_id }),
    after: redraw,
  });
}

/** @param {Job} job */
function takeBack(job) {
  ask({
    title: "Take this grant back?",
    text: "It is a new job with its own approval, and reports what players no longer hold.",
    verb: "Request take-back",
    danger: true,
    run: (_, opKey) => submitPlan(opKey, { take_back: { job: job.job_id } }),
  });
}

/** @param {Job} job */
function items(job) {
  /** @param {string} state */
  const list = (state) => {
    /** @param {string} cursor */
    const load = async (cursor) => {
      const request = { job_id: job.job_id, state, cursor, limit: PAGE_ROWS };
      const { items, next_cursor } = await call("JobService/ListItems", request);
      return { rows: items, next_cursor };
    };
    return pagedTable(load, `No ${state} items.`, [
      ["Subject", ({ subject }) => (job.kind === "export_journal" ? "The journal" : playerLink(subject))],
      ["Detail", (item) => [item.stuck && [badge("Stuck", "bad"), " "], item.detail]],
      ["Op key", ({ op_key }) => op_key && link(h("code", {}, op_key), "journal", { op_key })],
      ["Tries", (item) => number(item.tries), "right"],
      ["", (item) => item.stuck && action("Resolve", () => resolve(job, item)), "right"],
    ]);
  };
  const byUrgency = /** @type {const} */ (["unknown", "failed", "pending", "succeeded", "skipped"]);
  const first = byUrgency.find((state) => job.counts[state] > 0) ?? "pending";
  return tabs(
    Object.fromEntries(ITEM_STATES.map((state) => [words(state), () => list(state)])),
    words(first),
  );
}

/** @param {Job} job @param {Item} item */
function resolve({ job_id }, { subject }) {
  ask({
    title: `Resolve the item of ${subject}`,
    text: "Before you record an outcome, search the journal for the item's op key: an entry means it succeeded.",
    fields: field("Resolution", select("resolution", RESOLUTIONS)),
    verb: "Resolve",
    run: ({ resolution }) => call("JobService/ResolveItem", { job_id, subject, resolution }),
    after: redraw,
  });
}

/** @param {Job} job */
function events({ job_id }) {
  /** @param {string} cursor */
  const load = async (cursor) => {
    const { events, next_cursor } = await call("JobService/ListEvents", { job_id, cursor, limit: PAGE_ROWS });
    return { rows: events, next_cursor };
  };
  return pagedTable(load, "Nothing has happened yet.", [
    ...EVENT_COLUMNS,
    ["Detail", (event) => event.detail],
  ]);
}
