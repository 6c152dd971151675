import { call } from "../lib/api.js";
import { card } from "../lib/cards.js";
import { ask } from "../lib/dialogs.js";
import { action, page } from "../lib/dom.js";
import { timestamp } from "../lib/format.js";
import { field, form, input, submit } from "../lib/forms.js";
import { JOURNAL_COLUMNS } from "../lib/goods.js";
import { submitPlan } from "../lib/jobs.js";
import { buttonLink, go } from "../lib/routes.js";
import { pagedTable } from "../lib/tables.js";

/** @import { Values } from "../lib/forms.js" */

const PAGE_ROWS = 50;
const FILTERS = {
  uid: "Player",
  asset_id: "Item or currency",
  holder: "Listing or mail id",
  caller: "Caller",
  op_key: "Op key",
};

/** @param {URLSearchParams} query */
export function journalPage(query) {
  const filters = Object.fromEntries(Object.keys(FILTERS).map((name) => [name, query.get(name) ?? ""]));
  const period = { from_ms: Number(query.get("from_ms")) || 0, to_ms: Number(query.get("to_ms")) || 0 };
  const fields = [
    Object.entries(FILTERS).map(([name, label]) => field(label, input(name, { value: filters[name] }))),
    periodFields(period),
  ];
  /** @param {Values} values */
  const search = (values) => {
    const typed = Object.keys(FILTERS).map((name) => [name, values[name].trim()]);
    const times = Object.entries(readPeriod(values)).map(([name, ms]) => [name, String(ms || "")]);
    go("journal", Object.fromEntries([...typed, ...times]));
  };
  /** @param {string} cursor */
  const load = async (cursor) => {
    const found = await call("RecordService/SearchJournal", {
      ...filters,
      ...period,
      cursor,
      limit: PAGE_ROWS,
    });
    const note = found.searched_to_ms ? `Searched back to ${timestamp(found.searched_to_ms)}` : undefined;
    return { rows: found.entries, next_cursor: found.next_cursor, note };
  };
  return page(
    {
      title: "Journal",
      lead: "Every movement of money and items. Click a listing or a mail to follow the goods through it.",
      actions: action("Export a period", () => exportPeriod(period)),
    },
    card("Search", form("bar", fields, [submit("Search"), buttonLink("Clear", "journal")], search)),
    card(
      "Entries",
      pagedTable(load, "No entry matches, here or in the archive.", JOURNAL_COLUMNS, PAGE_ROWS),
    ),
  );
}

/** @param {{ from_ms: number, to_ms: number }} period */
function periodFields({ from_ms, to_ms }) {
  /** @param {string} name @param {number} ms */
  const moment = (name, ms) =>
    input(name, { type: "datetime-local", value: ms ? timestamp(ms).slice(0, 16) : "" });
  return [field("From", moment("from", from_ms)), field("Before", moment("to", to_ms))];
}

/** @param {Values} values */
function readPeriod({ from, to }) {
  return { from_ms: Date.parse(from) || 0, to_ms: Date.parse(to) || 0 };
}

/** @param {{ from_ms: number, to_ms: number }} period */
function exportPeriod(period) {
  ask({
    title: "Export the journal",
    text: "A job writes every entry of the period to a ZIP, as JSON and CSV. Leave a time empty for no bound.",
    fields: periodFields(period),
    verb: "Export",
    run: (values, opKey) => submitPlan(opKey, { export_journal: readPeriod(values) }),
  });
}
