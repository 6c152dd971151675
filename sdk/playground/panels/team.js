// A team of up to five, who may pick up each other's loot.

import { member, orNone } from "../lib/rosters.js";
import { toast } from "../lib/toasts.js";
import { action, empty, field, form, heading, live } from "../lib/widgets.js";

/** @type {import("../tabs.js").PanelMaker} */
export function teamPanel({ client, players }, announce) {
  /**
   * Invites cannot be listed, so their pushes are kept: the inviter by team id. @type {Map<string, string>}
   */
  const inviters = new Map();

  /** @param {[string, string]} invite */
  function invitation([teamId, uid]) {
    /** @param {"accept" | "reject"} verb */
    const answer = (verb) => () => {
      inviters.delete(teamId);
      return client.team[verb]({ teamId }).finally(announce);
    };
    const buttons = [action("Accept", answer("accept"), "primary"), action("Decline", answer("reject"))];
    return member(uid, players.name(uid), "Invites you to a team", buttons);
  }

  const { element, refresh } = live(
    async () => ({ team: await orNone(client.team.info()), invites: [...inviters] }),
    ({ team, invites }) => {
      if (!team)
        return invites.length > 0
          ? invites.map(invitation)
          : empty("You are in no team. Team-mates share their loot.");
      const { teamId, leaderUid, uids, names, online } = team;
      return [
        heading("Your team"),
        uids.map((uid, index) =>
          member(
            uid,
            names[index],
            `${uid === leaderUid ? "Leader" : "Member"} · ${online[index] ? "online" : "offline"}`,
            uid === client.uid
              ? action("Leave", () => client.team.leave({ teamId }))
              : leaderUid === client.uid &&
                  action("Kick", () => client.team.kick({ teamId, targetUid: uid })),
          ),
        ),
      ];
    },
  );

  const guest = players.picker();
  async function invite() {
    await client.team.invite({ targetUid: guest.value });
    toast(`You invited ${players.name(guest.value)}.`);
    announce();
  }

  client.on("team:notify", async ({ type, teamId, fromUid }) => {
    if (type === "invited" && fromUid) {
      await players.meet(fromUid);
      inviters.set(teamId, fromUid);
      toast(`${players.name(fromUid)} invites you to a team.`);
    }
    announce();
  });
  return { content: [form("Invite", invite, field("Player", guest)), element], refresh };
}
