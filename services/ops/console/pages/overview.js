import { call } from "../lib/api.js";
import { card, explain, live, tabs } from "../lib/cards.js";
import { badge, facts, figure, h, muted, noted, page } from "../lib/dom.js";
import { counted, number, time, words } from "../lib/format.js";
import { JOB_COLUMNS } from "../lib/jobs.js";
import { link } from "../lib/routes.js";
import { table } from "../lib/tables.js";

/** @import { SupplyLine } from "../lib/messages.js" */

const REFRESH_MS = 10_000;
const RECENT_JOBS = 200;

/** One cheap read of each service. The uid need not exist. @type {Record<string, () => Promise<unknown>>} */
const PROBES = {
  "auth-token": () => call("AccountService/GetAccount", { uid: "0" }),
  social: () => call("PresenceService/CountOnline"),
  "auction-ledger": () => call("LedgerService/GetHoldings", { uid: "0" }),
  mail: () => call("MailService/Count", { uid: "0" }),
  quest: () => call("QuestService/List", { uid: "0" }),
  leaderboard: () => call("LeaderboardService/Size", { board_id: "0" }),
  ops: () => call("JobService/ListJobs", { limit: 1 }),
};

export function overviewPage() {
  return page(
    { title: "Overview", lead: `The realm right now. It refreshes every ${REFRESH_MS / 1000} seconds.` },
    card("Services", health()),
    card("Jobs that wait for an operator", waitingJobs(), link("All jobs", "jobs")),
    h(
      "div.columns",
      {},
      h("div.pile", {}, card("Players", [online(), channels()]), card("Journal archive", archive())),
      h(
        "div.pile",
        {},
        card("Money supply", tabs({ "In all": () => supply(false), "By caller": () => supply(true) })),
        card("Outboxes", outboxes()),
      ),
    ),
  );
}

function health() {
  const probeAll = () =>
    Promise.all(
      Object.entries(PROBES).map(async ([name, probe]) => {
        const started = performance.now();
        const problem = await probe().then(() => "", explain);
        return { name, problem, ms: Math.round(performance.now() - started) };
      }),
    );
  return live(REFRESH_MS, probeAll, (services) =>
    h(
      "div.figures",
      {},
      services.map(({ name, problem, ms }) =>
        figure(name, problem ? badge("Down", "bad") : badge("Up", "good"), problem || `${number(ms)} ms`),
      ),
    ),
  );
}

function waitingJobs() {
  const load = () => call("JobService/ListJobs", { limit: RECENT_JOBS });
  return live(REFRESH_MS, load, ({ jobs, next_cursor }) => {
    const waiting = jobs.filter((job) => ["awaiting_approval", "needs_attention"].includes(job.state));
    const among = next_cursor && ` among the latest ${RECENT_JOBS} jobs`;
    return table(waiting, `Nothing needs approval or attention${among}.`, JOB_COLUMNS);
  });
}

function online() {
  const load = () => call("PresenceService/CountOnline");
  return live(REFRESH_MS, load, ({ players }) => h("div.figures", {}, figure("Online now", number(players))));
}

function channels() {
  const load = () => call("ChannelService/ListChannels");
  return live(REFRESH_MS, load, ({ channels }) =>
    table(channels, "No game server has registered a channel.", [
      ["Map", (channel) => channel.map_id],
      ["Channel", (channel) => channel.channel_id],
      ["Status", (channel) => channelStatus(channel.status.replace("CHANNEL_STATUS_", ""))],
      [
        "Players",
        (it) => [number(it.players), it.capacity > 0 && muted(` of ${number(it.capacity)}`)],
        "right",
      ],
    ]),
  );
}

/** @param {string} status */
function channelStatus(status) {
  return badge(words(status), status === "SERVING" ? "good" : "warn");
}

/** Totals can pass 2^53, hence BigInt. @param {SupplyLine[]} lines @param {boolean} byCaller */
function sumMoney(lines, byCaller) {
  /** @type {Map<string, { currency: string, caller: string, minted: bigint, burned: bigint }>} */
  const totals = new Map();
  for (const { currency, caller, minted, burned } of lines.filter((line) => line.currency)) {
    const key = byCaller ? `${currency} ${caller}` : currency;
    const total = totals.get(key) ?? { currency, caller, minted: 0n, burned: 0n };
    total.minted += BigInt(minted);
    total.burned += BigInt(burned);
    totals.set(key, total);
  }
  return [...totals].sort(([a], [b]) => a.localeCompare(b)).map(([, total]) => total);
}

/** @param {boolean} byCaller */
function supply(byCaller) {
  const load = () => call("LedgerService/GetSupply");
  return live(REFRESH_MS, load, ({ lines }) =>
    table(sumMoney(lines, byCaller), "No money has been minted yet.", [
      [
        "Currency",
        (it) => noted(link(it.currency, "journal", { asset_id: it.currency }), byCaller && it.caller),
      ],
      ["Minted", (total) => number(total.minted), "right"],
      ["Burned", (total) => number(total.burned), "right"],
      [byCaller ? "Net" : "Held", (total) => h("strong", {}, number(total.minted - total.burned)), "right"],
    ]),
  );
}

function outboxes() {
  const services = /** @type {const} */ ([
    ["auction-ledger", "LedgerService/ListOutboxes"],
    ["quest", "QuestService/ListOutboxes"],
    ["leaderboard", "LeaderboardService/ListOutboxes"],
  ]);
  // Each is read alone: outboxes matter most while some service is down.
  const load = () =>
    Promise.all(
      services.map(([service, method]) =>
        call(method).then(
          ({ outboxes }) => ({ service, outboxes, problem: "" }),
          (error) => ({ service, outboxes: [], problem: explain(error) }),
        ),
      ),
    );
  return live(REFRESH_MS, load, (rows) =>
    table(rows, "", [
      ["Service", (row) => row.service],
      [
        "Effects on other services",
        ({ outboxes, problem }) => {
          if (problem) return badge(problem, "bad");
          if (outboxes.length === 0) return badge("All delivered", "good");
          return outboxes.map(({ name, waiting, parked, oldest_parked }) => {
            const counts = badge(
              `${number(waiting)} waiting, ${number(parked)} parked`,
              parked ? "bad" : "info",
            );
            return noted([counts, " ", h("code", {}, name)], oldest_parked[0]?.cause);
          });
        },
      ],
    ]),
  );
}

function archive() {
  const load = () => call("RecordService/GetArchive");
  return live(REFRESH_MS, load, (archive) =>
    facts({
      Entries: `${number(archive.entries)} in ${counted(archive.files, "file")}`,
      "Archived up to": time(archive.archived_to_ms, "Nothing yet"),
      "Waiting since": time(archive.waiting_since_ms, "Nothing is waiting"),
    }),
  );
}
