import { call, drawOpKey } from "../lib/api.js";
import { card, loaded } from "../lib/cards.js";
import { action, h, page } from "../lib/dom.js";
import { checkbox, field, form, input, select, submit } from "../lib/forms.js";
import { submitPlan } from "../lib/jobs.js";
import { buttonLink } from "../lib/routes.js";

/** @import { Values } from "../lib/forms.js" */

const MAX_LIST_BYTES = 32 * 1024 * 1024;
const AUDIENCES = [
  ["file", "The players in a file"],
  ["pasted", "The players that I paste"],
  ["everyone", "Everyone"],
];

export function grantPage() {
  return page(
    {
      title: "New grant",
      lead: "Mail money or items to players. Nothing is sent until a second operator approves.",
    },
    h("div.narrow", {}, card("Plan", loaded(grantForm))),
  );
}

async function grantForm() {
  const { currencies, items } = await call("InventoryService/GetCatalog");
  const opKey = drawOpKey();
  const recipients = recipientFields();
  const attachments = attachmentFields(
    [...currencies, ...items].map(({ id, name }) => [id, `${name} (${id})`]),
  );
  const fields = [
    recipients.fields,
    field("Mail title", input("title", { required: true, maxLength: 200, spellcheck: true })),
    field("Mail body", h("textarea", { name: "body", rows: 4, maxLength: 10_000 })),
    attachments.fields,
  ];
  return form("stack", fields, [buttonLink("Back", "jobs"), submit("Preview grant")], async (values) => {
    const { title, body } = values;
    const to = await recipients.read(values);
    const include_unknown = Boolean(values.include_unknown);
    await submitPlan(opKey, { grant: { to, title, body, attachments: attachments.read(), include_unknown } });
  });
}

function recipientFields() {
  const audience = select("audience", AUDIENCES);
  const file = input("file", { type: "file", required: true });
  const pasted = h("textarea", { name: "pasted", rows: 5, required: true });
  const fromFile = h("fieldset", {}, field("File", file, "CSV or text, as a spreadsheet saves it."));
  const fromText = h("fieldset", {}, field("Uids", pasted, "One on each line."));
  const forLists = h(
    "fieldset",
    {},
    field("Column", input("column"), "The heading or number of the column of uids, if that cannot be told."),
    checkbox("include_unknown", "Also pay uids that no service knows"),
  );
  // A disabled fieldset is left out of validation and of the values, and the style sheet hides it.
  function showChosen() {
    fromFile.disabled = audience.value !== "file";
    fromText.disabled = audience.value !== "pasted";
    forLists.disabled = audience.value === "everyone";
  }
  audience.onchange = showChosen;
  showChosen();

  /** @param {Values} values */
  async function read({ audience, pasted, column }) {
    if (audience === "everyone") return "everyone";
    const list = (audience === "file" && file.files?.[0]) || new Blob([pasted]);
    if (list.size > MAX_LIST_BYTES) throw new Error("The list is larger than 32 MiB.");
    const { uids } = await call("JobService/ReadList", { file: await base64(list), column: column.trim() });
    return { list: uids };
  }
  return { fields: [field("Send to", audience), fromFile, fromText, forLists], read };
}

/** The bytes go as they are: the server tells their encoding. @param {Blob} blob @returns {Promise<string>} */
function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** @param {string[][]} articles */
function attachmentFields(articles) {
  /** @type {Set<() => { item: string, count: number }>} */
  const readers = new Set();
  const rows = h("fieldset");
  function add() {
    const item = select("", articles);
    const count = input("", { type: "number", min: "1", max: `${Number.MAX_SAFE_INTEGER}`, required: true });
    const read = () => ({ item: item.value, count: count.valueAsNumber });
    function remove() {
      readers.delete(read);
      row.remove();
    }
    const row = h(
      "div.attachment",
      {},
      field("Attachment", item),
      field("Amount", count),
      action("Remove", remove),
    );
    readers.add(read);
    rows.append(row);
  }
  add();
  return {
    fields: [rows, h("div", {}, action("Add an attachment", add))],
    read: () => [...readers].map((read) => read()),
  };
}
