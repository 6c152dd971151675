import { call } from "../lib/api.js";
import { card } from "../lib/cards.js";
import { h, page } from "../lib/dom.js";
import { field, form, input, submit } from "../lib/forms.js";
import { go } from "../lib/routes.js";

// Two forms, not one box that guesses: a player can take another's uid as their name.
export function playersPage() {
  const uid = input("uid", {
    required: true,
    pattern: "\\s*[\\w\\-]{1,64}\\s*",
    title: "Letters, digits, _ or -",
  });
  const byUid = form("bar", field("Uid", uid), submit("Open"), ({ uid }) =>
    go("player", { uid: uid.trim() }),
  );
  const name = input("name", { required: true });
  const byName = form("bar", field("Display name", name), submit("Find"), async ({ name }) => {
    const { uid } = await call("ProfileService/FindByName", { name });
    go("player", { uid });
  });
  return page(
    { title: "Players", lead: "Look a player up to see what they hold, and to act on their account." },
    h("div.columns", {}, card("By uid", byUid), card("By name, or one that looks like it", byName)),
  );
}
