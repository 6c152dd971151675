// The latest frames on both lines, as the SDK sends and receives them.

import { h } from "./lib/dom.js";

const MOST_FRAMES = 150;
const MOVEMENT = ["move", "entity_moved"];
const SECRETS = ["deviceSecret", "resumeToken", "token"];

export function createWire() {
  const frames = h("ol", { tabIndex: 0 });
  const withMovement = h("input", { type: "checkbox" });
  const element = h(
    "details.wire.card",
    { open: true, ariaLabel: "On the wire" },
    h("summary", {}, "On the wire", h("small", {}, "Newest first. Click a frame to see all of it.")),
    h("label.row", {}, withMovement, "Show movement"),
    frames,
  );

  /** @param {import("../src/index.js").ObservedFrame} frame */
  function record({ line, direction, type, payload }) {
    if (MOVEMENT.includes(type) && !withMovement.checked) return;
    const sent = direction === "sent";
    const fields = JSON.stringify(payload, (key, value) => (SECRETS.includes(key) ? "…" : value));
    const row = h(
      "li",
      { className: sent ? "sent" : "" },
      line.padEnd(5),
      h("b", {}, sent ? "↑ " : "↓ ", type),
      " ",
      fields,
    );
    row.onclick = () => row.classList.toggle("whole");
    frames.prepend(row);
    if (frames.children.length > MOST_FRAMES) frames.lastElementChild?.remove();
  }

  return { element, record };
}
