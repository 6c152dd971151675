import { post, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form, input, submit } from "../lib/forms.js";

export function signInPage() {
  const key = input("key", { type: "password", required: true, autocomplete: "current-password" });
  queueMicrotask(() => key.focus());
  const fields = field("Operator key", key, "What you do here is logged under the key's name.");
  return h(
    "main.gate",
    {},
    h("div.brand", {}, h("img", { src: "icon.svg", alt: "" }), h("h1", {}, "Nythros console")),
    h(
      "div.card",
      {},
      form("stack", fields, submit("Sign in"), async ({ key }) => {
        session.set(await post("sign-in", { key: key.trim() }));
      }),
    ),
  );
}
