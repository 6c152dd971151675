// What an operator can do to a player.

import { call } from "../lib/api.js";
import { loaded } from "../lib/cards.js";
import { ask } from "../lib/dialogs.js";
import { action, badge, h, muted, noted } from "../lib/dom.js";
import { timestamp } from "../lib/format.js";
import { field, input, select } from "../lib/forms.js";
import { submitPlan } from "../lib/jobs.js";
import { redraw } from "../lib/routes.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Sanction } from "../lib/messages.js" */

const DURATIONS = [
  ["3600", "1 hour"],
  ["86400", "1 day"],
  ["604800", "7 days"],
  ["2592000", "30 days"],
  ["0", "For good"],
];

const SANCTIONS = {
  Ban: { state: "Banned", effect: "Their sockets close, and their logins are refused." },
  Mute: { state: "Muted", effect: "Their chat is refused in every scope." },
};

/** @param {string} label @param {Child} state @param {Child} buttons */
function line(label, state, buttons) {
  return h("div.control", {}, muted(label), h("div", {}, state), h("div.row", {}, buttons));
}

/** Loaded in two parts, so that a ban does not depend on the ledger being up. @param {string} uid */
export function sanctions(uid) {
  return [
    loaded(async () => {
      const { ban, mute } = await call("ModerationService/GetSanctions", { uid });
      return [sanctionLine(uid, "Login", "Ban", ban), sanctionLine(uid, "Chat", "Mute", mute)];
    }),
    loaded(async () => tradingLine(uid, (await call("LedgerService/GetHoldings", { uid })).frozen)),
    line(
      "Session",
      muted("All devices"),
      action("Kick", () => kick(uid)),
    ),
  ];
}

/** @param {string} uid @param {string} label @param {"Ban" | "Mute"} verb @param {Sanction} [sanction] */
function sanctionLine(uid, label, verb, sanction) {
  if (!sanction)
    return line(
      label,
      "Allowed",
      action(verb, () => impose(uid, verb)),
    );
  const undo = `Un${verb.toLowerCase()}`;
  const lift = () =>
    ask({
      title: `${undo} ${uid}?`,
      text: `The ${verb.toLowerCase()} ends at once.`,
      verb: undo,
      run: () => call(`ModerationService/${undo}`, { uid }),
      after: redraw,
    });
  const until = sanction.until_ms ? `Until ${timestamp(sanction.until_ms)}` : "For good";
  const state = noted(badge(SANCTIONS[verb].state, "bad"), [h("div", {}, until), sanction.note]);
  return line(label, state, action(undo, lift));
}

/** @param {string} uid @param {"Ban" | "Mute"} verb */
function impose(uid, verb) {
  ask({
    title: `${verb} ${uid}?`,
    text: SANCTIONS[verb].effect,
    fields: [
      field("Duration", select("seconds", DURATIONS, "86400")),
      field("Note", input("note", { maxLength: 500 }), "The player is shown this."),
    ],
    verb,
    danger: true,
    run: ({ note, seconds }) => call(`ModerationService/${verb}`, { uid, note, seconds: Number(seconds) }),
    after: redraw,
  });
}

/** @param {string} uid @param {boolean} frozen */
function tradingLine(uid, frozen) {
  const verb = frozen ? "Unfreeze" : "Freeze";
  const toggle = () =>
    ask({
      title: `${verb} ${uid}?`,
      text: `They can ${frozen ? "again" : "no longer"} sell, buy, bid, or pass goods to or from other players.`,
      verb,
      danger: !frozen,
      run: () => call("LedgerService/SetFrozen", { uid, frozen: !frozen }),
      after: redraw,
    });
  return line("Trading", frozen ? badge("Frozen", "bad") : "Allowed", action(verb, toggle));
}

/** @param {string} uid */
function kick(uid) {
  ask({
    title: `Kick ${uid}?`,
    text: "Their sockets close and their tokens are voided. They can log in again.",
    verb: "Kick",
    danger: true,
    run: () => call("PresenceService/Kick", { uid }),
    after: redraw,
    done: `${uid} was kicked.`,
  });
}

/** @param {string} uid */
export function dataActions(uid) {
  const exportData = () =>
    ask({
      title: `Export the data of ${uid}?`,
      text: "A job gathers what every service holds on this player into a ZIP.",
      verb: "Export",
      run: (_, opKey) => submitPlan(opKey, { export_player: { uid } }),
    });
  const erase = () =>
    ask({
      title: `Erase ${uid}?`,
      text: "Once a second operator approves, the player is removed from every service. It cannot be undone.",
      verb: "Request erasure",
      danger: true,
      run: (_, opKey) => submitPlan(opKey, { erase: { uid } }),
    });
  return [action("Export data", exportData), action("Erase", erase, "danger")];
}
