// Asking before an action, and saying that it was done.

import { drawOpKey } from "./api.js";
import { action, h } from "./dom.js";
import { form, submit } from "./forms.js";

/** @import { Child } from "./dom.js" */
/** @import { Values } from "./forms.js" */

const TOAST_MS = 5000;

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Child} text What will happen.
 * @property {Child} [fields]
 * @property {string} verb The label of the button that does it.
 * @property {boolean} [danger]
 * @property {(values: Values, opKey: string) => Promise<unknown>} run Gets the same key on each retry.
 * @property {() => unknown} [after]
 * @property {string} [done] What to say afterwards.
 */

/** @param {Question} question */
export function ask({ title, text, fields, verb, danger, run, after, done }) {
  const opKey = drawOpKey();
  const dialog = h("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, h("h2", {}, title));
  const buttons = [action("Back", () => dialog.close()), submit(verb, danger ? "danger" : "primary")];
  dialog.append(
    form("stack", [h("p", {}, text), fields], buttons, async (values) => {
      await run(values, opKey);
      dialog.close();
      after?.();
      if (done) toast(done);
    }),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {string} text */
export function toast(text) {
  document.querySelector(".toast")?.remove();
  const element = h("div.toast", { role: "status" }, text);
  document.body.append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}
