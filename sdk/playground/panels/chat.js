// Chat with the world, the channel, the team, the guild or one player.

import { h } from "../lib/dom.js";
import { field, form, offer } from "../lib/widgets.js";

const MOST_MESSAGES = 200;
const SCOPES = /** @type {const} */ (["world", "channel", "team", "guild", "private"]);

/** @type {import("../tabs.js").PanelMaker} */
export function chatPanel({ client, players }, announce) {
  const messages = h("ol.messages", { role: "log" });
  const text = h("input", { required: true, maxLength: 4000, autocomplete: "off" });
  const recipient = players.picker();
  const recipientField = field("To", recipient);
  const scope = offer(
    h("select"),
    SCOPES.map((name) => [name, name[0].toUpperCase() + name.slice(1)]),
  );
  const showRecipient = () => (recipientField.hidden = recipient.disabled = scope.value !== "private");
  scope.onchange = showRecipient;
  showRecipient();

  const showNewest = () => (messages.scrollTop = messages.scrollHeight);
  // A hidden list cannot scroll, so it does when its panel opens.
  new ResizeObserver(showNewest).observe(messages);

  /** @param {string} scope @param {string} speaker @param {string} content */
  function append(scope, speaker, content) {
    messages.append(
      h("li", {}, h("small", {}, scope), " ", h("strong", {}, speaker), " ", h("span", {}, content)),
    );
    if (messages.children.length > MOST_MESSAGES) messages.firstElementChild?.remove();
    showNewest();
  }

  async function send() {
    const message = { scope: SCOPES[scope.selectedIndex], content: text.value };
    await client.chat.send(recipient.disabled ? message : { ...message, targetUid: recipient.value });
    // The server does not echo a message to its sender.
    append(message.scope, "You", message.content);
    text.value = "";
  }

  client.on("chat:message", ({ scope, fromUid, fromName, content }) => {
    if (fromName) players.learn(fromUid, fromName);
    append(scope, fromName ?? fromUid, content);
    announce();
  });
  return {
    content: [
      messages,
      h("form.row", {}, field("Scope", scope), recipientField),
      form("Send", send, field("Message", text)),
    ],
    refresh() {},
  };
}
