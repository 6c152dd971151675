import { call } from "../lib/api.js";
import { card, empty, loaded, tabs } from "../lib/cards.js";
import { badge, facts, fill, h, muted, noted, page } from "../lib/dom.js";
import { number, time, words } from "../lib/format.js";
import { JOURNAL_COLUMNS, LISTING_COLUMNS, assetId, stacks } from "../lib/goods.js";
import { buttonLink, holderLink, link, playerLink } from "../lib/routes.js";
import { pagedTable, table } from "../lib/tables.js";
import { dataActions, sanctions } from "./player-actions.js";

/** @import { Mail, Quest, Roll, Stack } from "../lib/messages.js" */
/** @import { Column } from "../lib/tables.js" */

const PAGE_ROWS = 25;

/** @param {URLSearchParams} query */
export function playerPage(query) {
  const uid = query.get("uid") ?? "";
  const title = h("bdi", {}, `Player ${uid}`);
  // If this fails the uid stays as the title, and the cards say what is wrong.
  call("ProfileService/GetNames", { uids: [uid] }).then(
    ({ names: [name] }) => name && fill(title, name),
    () => {},
  );
  const actions = [buttonLink("Search the journal", "journal", { uid }), dataActions(uid)];
  const activity = tabs({
    History: () => history(uid),
    Mail: () => mail(uid),
    Listings: () => listings(uid, false),
    Bids: () => listings(uid, true),
    Quests: () => loaded(() => quests(uid)),
    Friends: () => friends(uid),
    Guild: () => loaded(() => guild(uid)),
    Team: () => loaded(() => team(uid)),
  });
  return page(
    { title, lead: ["Uid ", h("code", {}, uid)], actions },
    h(
      "div.columns",
      {},
      card("Account", [loaded(() => presence(uid)), loaded(() => account(uid))]),
      card(
        "Holdings",
        loaded(() => holdings(uid)),
      ),
      card("Moderation", sanctions(uid)),
    ),
    h("section.card", { ariaLabel: "Activity" }, activity),
  );
}

/** @param {string} uid */
async function presence(uid) {
  const { players } = await call("PresenceService/GetPresence", { uids: [uid] });
  const { online, sockets, location, offline_since_ms } = players[0];
  return facts({
    Presence: online ? badge("Online", "good") : badge("Offline"),
    Sockets: sockets.join(", "),
    Left: offline_since_ms > 0 && time(offline_since_ms),
    Location: location && `${location.map_id} · ${location.channel_id}`,
  });
}

/** @param {string} uid */
async function account(uid) {
  const { created_at_ms, providers, login_names } = await call("AccountService/GetAccount", { uid });
  return facts({
    Created: time(created_at_ms, "No account has this uid"),
    "Signs in by": providers.join(", "),
    "Login names": login_names.join(", "),
  });
}

/** @param {string} uid */
async function holdings(uid) {
  const { balances, items, equipment } = await call("LedgerService/GetHoldings", { uid });
  /** @param {string} label @param {string} asset_id */
  const chip = (label, asset_id) => link(badge(label), "journal", { uid, asset_id });
  /** @param {Stack} stack */
  const stackChip = (stack) => chip(`${number(stack.count)} ${assetId(stack)}`, assetId(stack));
  /** @param {Node[]} chips @param {string} otherwise */
  const group = (chips, otherwise) => (chips.length > 0 ? h("span.chips", {}, chips) : muted(otherwise));
  const worn = /** @type {const} */ (["weapon", "armor", "accessory"]).flatMap((slot) =>
    equipment?.[slot] ? chip(`${slot}: ${equipment[slot]}`, equipment[slot]) : [],
  );
  return facts({
    Balances: group(balances.map(stackChip), "None"),
    Bag: group(items.map(stackChip), "Empty"),
    Equipment: group(worn, "Nothing worn"),
  });
}

/** @param {string} uid */
function history(uid) {
  /** @param {string} cursor */
  const load = async (cursor) => {
    const { entries, next_cursor } = await call("LedgerService/ListHistory", {
      uid,
      cursor,
      limit: PAGE_ROWS,
    });
    return { rows: entries, next_cursor };
  };
  return pagedTable(load, "No recent entries. Older ones are in the journal.", JOURNAL_COLUMNS);
}

/** @param {string} uid */
function mail(uid) {
  /** @param {string} cursor */
  const load = async (cursor) => {
    const request = { uid, cursor, limit: PAGE_ROWS, newest_first: true };
    const { mails, next_cursor } = await call("MailService/List", request);
    return { rows: mails, next_cursor };
  };
  return pagedTable(load, "The mailbox is empty.", [
    ["Sent", (mail) => time(mail.sent_at_ms)],
    ["From", (mail) => (mail.from_player ? playerLink(mail.from_uid) : mail.from_uid)],
    ["Mail", letter],
    [
      "Attachments",
      (it) => it.attachments.length > 0 && noted(stacks(it.attachments), holderLink(it.mail_id)),
    ],
    ["State", mailState],
  ]);
}

/** @param {Mail} mail */
function letter({ title, body }) {
  const heading = title ? h("bdi", {}, title) : muted("No title");
  return body ? h("details", {}, h("summary", {}, heading), h("p.prose", {}, body)) : heading;
}

/** @param {Mail} mail */
function mailState(mail) {
  if (mail.has_attachments) return badge("Unclaimed", "warn");
  if (mail.claimed) return badge("Claimed", "good");
  return mail.read ? badge("Read") : badge("Unread", "info");
}

/** @param {string} uid @param {boolean} bids */
function listings(uid, bids) {
  /** @param {string} cursor */
  const load = async (cursor) => {
    const { listings, next_cursor } = await call("AuctionService/ListOwn", { uid, bids, cursor });
    return { rows: listings, next_cursor };
  };
  return pagedTable(load, bids ? "No leading bids." : "Nothing is up for sale.", LISTING_COLUMNS);
}

/** @param {string} uid */
async function quests(uid) {
  const { quests } = await call("QuestService/List", { uid });
  return table(quests, "The content file has no quests.", [
    ["Quest", (quest) => noted(quest.name, h("code", {}, quest.quest_id))],
    ["Progress", (quest) => `${number(quest.count)} of ${number(quest.required)}`],
    ["Rewards", (quest) => stacks(quest.rewards)],
    ["State", questState],
  ]);
}

/** @param {Quest} quest */
function questState(quest) {
  if (quest.rewarded) return badge("Rewarded", "good");
  if (quest.completed) return badge("Completed", "good");
  return quest.locked ? badge("Locked") : badge("Open", "info");
}

/** @param {Roll} roll @param {string[]} [roles] */
function people({ uids, names, online, next_cursor }, roles = []) {
  const rows = uids.map((uid, at) => ({ uid, name: names[at], online: online[at], role: roles[at] ?? "" }));
  return { rows, next_cursor };
}

/** @type {Column<{ uid: string, name: string, online: boolean, role: string }>[]} */
const PEOPLE_COLUMNS = [
  ["Player", (person) => playerLink(person.uid, person.name)],
  ["Presence", (person) => (person.online ? badge("Online", "good") : badge("Offline"))],
];

/** @param {string} uid */
function friends(uid) {
  /** @param {string} cursor */
  const load = async (cursor) => people(await call("FriendService/List", { uid, cursor, limit: PAGE_ROWS }));
  return pagedTable(load, "No friends.", PEOPLE_COLUMNS);
}

/** @param {string} uid */
async function guild(uid) {
  const { players } = await call("PresenceService/GetPresence", { uids: [uid] });
  if (!players[0].guild_id) return empty("Not in a guild.");
  const { guild, notice } = await call("GuildService/Describe", { uid, limit: 1 });
  /** @param {string} cursor */
  const load = async (cursor) => {
    const { members, roles } = await call("GuildService/Describe", { uid, cursor, limit: PAGE_ROWS });
    return people(members, roles);
  };
  return [
    facts({
      Guild: [h("bdi", {}, guild.name), " ", h("code", {}, guild.guild_id)],
      Members: `${number(guild.member_count)} of ${number(guild.max_members)}`,
      Notice: notice && h("p.prose", {}, notice),
    }),
    pagedTable(load, "No members.", [...PEOPLE_COLUMNS, ["Role", (person) => words(person.role)]]),
  ];
}

/** @param {string} uid */
async function team(uid) {
  const { players } = await call("TeamService/GetTeam", { uid });
  return table(players ? people(players).rows : [], "Not in a team.", PEOPLE_COLUMNS);
}
