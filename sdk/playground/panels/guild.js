// The player's guild, or the guilds that they could join.

import { h, sprite } from "../lib/dom.js";
import { member, orNone } from "../lib/rosters.js";
import { toast } from "../lib/toasts.js";
import { action, empty, entry, field, form, heading, live } from "../lib/widgets.js";

/** @type {import("../tabs.js").PanelMaker} */
export function guildPanel({ client, players }, announce) {
  const name = h("input", { required: true, maxLength: 64, value: `${players.name(client.uid)}'s guild` });
  const found = () =>
    client.guild.create({ guildId: `guild-${crypto.randomUUID()}`, name: name.value }).then(announce);
  const founding = form("Found", found, field("Guild name", name));
  // A search needs some text. This one finds the guilds that kept the suggested name.
  const query = h("input", { required: true, maxLength: 64, value: "guild" });
  let sought = query.value;
  function search() {
    sought = query.value;
    announce();
  }
  const searching = form("Search", search, field("Part of a name", query));

  async function load() {
    const guild = await orNone(client.guild.info());
    if (!guild) return { others: (await client.guild.search({ query: sought })).guilds };
    const decides = guild.roles[guild.uids.indexOf(client.uid)] !== "member";
    return {
      guild,
      applicants: decides ? await client.guild.applications({ guildId: guild.guildId }) : null,
    };
  }
  /** @typedef {Awaited<ReturnType<typeof load>>} State */

  /** @param {NonNullable<State["others"]>[number]} guild */
  function summary({ guildId, name, memberCount, maxMembers, open }) {
    const apply = () =>
      client.guild.apply({ guildId }).then(() => toast("You applied. The guild's leader decides."));
    return entry(
      { picture: sprite("medal"), title: name || guildId, note: `${memberCount} of ${maxMembers} members` },
      open ? action("Join", () => client.guild.join({ guildId }).then(announce)) : action("Apply", apply),
    );
  }

  /** @param {NonNullable<State["guild"]>} guild @param {State["applicants"]} applicants */
  function roster({ guildId, name, uids, names, roles, online }, applicants) {
    const leave = action("Leave", () => client.guild.leave({ guildId }).then(announce));
    /** @param {string} targetUid @param {boolean} accept */
    const decide = (targetUid, accept) => () =>
      client.guild.approve({ guildId, targetUid, accept }).then(announce);
    return [
      h("h2.grow", {}, name || guildId),
      uids.map((uid, index) =>
        member(
          uid,
          names[index],
          `${roles[index]} · ${online[index] ? "online" : "offline"}`,
          uid === client.uid && leave,
        ),
      ),
      applicants?.uids.map((uid, index) =>
        member(uid, applicants.names[index], "Wants to join", [
          action("Accept", decide(uid, true), "primary"),
          action("Decline", decide(uid, false)),
        ]),
      ),
    ];
  }

  const { element, refresh } = live(load, ({ guild, applicants, others = [] }) =>
    guild
      ? roster(guild, applicants)
      : [
          founding,
          heading("Or join one"),
          searching,
          others.length > 0 ? others.map(summary) : empty("No guild has such a name."),
        ],
  );
  client.on("guild:notify", announce);
  return { content: element, refresh };
}
