// The mailbox, and letters to other players.

import { h } from "../lib/dom.js";
import { itemPicture } from "../lib/goods.js";
import { portrait } from "../lib/players.js";
import { toast } from "../lib/toasts.js";
import { action, empty, entry, field, form, heading, live } from "../lib/widgets.js";

const MOST_SHOWN = 30;

/** @type {import("../tabs.js").PanelMaker} */
export function mailPanel({ client, goods, players }, announce) {
  async function load() {
    const box = await client.mail.list({ newestFirst: true, limit: MOST_SHOWN });
    await players.meet(...box.fromUids.filter((_, index) => box.fromPlayer[index]));
    return box;
  }

  /** @param {Awaited<ReturnType<typeof load>>} box @param {number} index */
  function letter(box, index) {
    const [mailId, from, attachments] = [box.mailIds[index], box.fromUids[index], box.attachments[index]];
    const fromPlayer = box.fromPlayer[index];
    const note = [
      h("div", {}, `From ${fromPlayer ? players.name(from) : from}`),
      h("div", {}, box.bodies[index]),
      h("div", {}, attachments.map((stack) => goods.describe(stack)).join(", ")),
    ];
    const row = entry(
      {
        picture: fromPlayer ? portrait(from) : itemPicture(attachments[0]?.itemId),
        title: box.titles[index],
        note,
      },
      box.hasAttachments[index]
        ? action("Claim", () => client.mail.claim({ mailId }).then(announce), "primary")
        : action("Delete", () => client.mail.delete({ mailId }).then(announce)),
    );
    row.classList.add("claim");
    return row;
  }

  const inbox = live(load, (box) =>
    box.mailIds.length > 0
      ? box.mailIds.map((_, index) => letter(box, index))
      : empty("No mail. What you buy arrives here."),
  );

  const recipient = players.picker();
  const title = h("input", { required: true, maxLength: 200 });
  async function send() {
    await client.mail.send({ toUid: recipient.value, title: title.value });
    title.value = "";
    toast("Your letter is on its way.");
  }

  client.on("mail:new", announce);
  return {
    content: [
      heading("Inbox"),
      inbox.element,
      heading("Write"),
      form("Send", send, field("To", recipient, "wide"), field("Letter", title)),
    ],
    refresh: inbox.refresh,
  };
}
