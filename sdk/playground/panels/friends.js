// Friends, and requests to become one.

import { member } from "../lib/rosters.js";
import { toast } from "../lib/toasts.js";
import { action, empty, field, form, heading, live } from "../lib/widgets.js";

/** @type {import("../tabs.js").PanelMaker} */
export function friendsPanel({ client, players }, announce) {
  /** @param {"accept" | "reject" | "remove"} verb @param {string} targetUid */
  const ask = (verb, targetUid) => () => client.friend[verb]({ targetUid }).then(announce);

  const { element, refresh } = live(
    () => Promise.all([client.friend.requests(), client.friend.list()]),
    ([requests, friends]) => [
      requests.uids.map((uid, index) =>
        member(uid, requests.names[index], "Wants to be friends", [
          action("Accept", ask("accept", uid), "primary"),
          action("Decline", ask("reject", uid)),
        ]),
      ),
      heading("Your friends"),
      friends.uids.map((uid, index) =>
        member(
          uid,
          friends.names[index],
          friends.online[index] ? "online" : "offline",
          action("Remove", ask("remove", uid)),
        ),
      ),
      friends.uids.length === 0 && empty("No friends yet."),
    ],
  );

  const stranger = players.picker();
  async function befriend() {
    await client.friend.apply({ targetUid: stranger.value });
    toast(`You asked ${players.name(stranger.value)} to be friends.`);
  }

  client.on("friend:notify", announce);
  client.on("friend:presence", announce);
  return { content: [form("Add friend", befriend, field("Player", stranger)), element], refresh };
}
