import { call } from "../lib/api.js";
import { card } from "../lib/cards.js";
import { ask } from "../lib/dialogs.js";
import { h, page } from "../lib/dom.js";
import { field, form, submit } from "../lib/forms.js";
import { redraw } from "../lib/routes.js";

export function broadcastPage() {
  const text = h("textarea", { name: "content", rows: 6, required: true, maxLength: 4000 });
  const fields = field(
    "Message",
    text,
    "Up to 4,000 characters. To reach offline players too, send a grant.",
  );
  const compose = form("stack", fields, submit("Send to everyone"), ({ content }) =>
    ask({
      title: "Send this to everyone online?",
      text: "It cannot be recalled.",
      fields: h("blockquote.prose", {}, content),
      verb: "Send",
      run: () => call("ChatService/Broadcast", { content }),
      after: redraw,
      done: "The broadcast was sent.",
    }),
  );
  return page(
    { title: "Broadcast", lead: "A system message in the chat of everyone who is online." },
    h("div.narrow", {}, card("New broadcast", compose)),
  );
}
