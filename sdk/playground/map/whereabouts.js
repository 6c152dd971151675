// A login does not tell a player their own position or hit points. The world keeps them for a while after a
// socket closes, and otherwise starts afresh, so the page does the same across reloads and reconnects.

import { PLAYER_HP, START } from "./meadow.js";

/** @import { Game } from "../main.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Scene } from "./scene.js" */

const STORAGE_KEY = "whereabouts";
const KEPT_MS = 30_000;
const SAVE_MS = 1000;
const CLOSE_RESTART = 1012;

/** @param {Game} game @param {Scene} scene @param {Controls} controls */
export function trackWhereabouts({ client, up }, scene, controls) {
  let present = false;

  function save() {
    const { position, hp, maxHp } = scene.me;
    if (present) sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ position, hp, maxHp, at: Date.now() }));
  }

  function arrive() {
    present = true;
    const last = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");
    if (last && Date.now() - last.at < KEPT_MS) {
      scene.moveMe(last.position);
      // Whoever left dead returns barely alive.
      scene.setMyHealth(Math.max(1, last.hp), last.maxHp);
      return;
    }
    scene.moveMe(START);
    scene.setMyHealth(PLAYER_HP, PLAYER_HP);
    // Everyone starts on the same spot, so each steps aside, within the cell that sees both monsters.
    controls.walkTo({ x: Math.floor(Math.random() * 9), y: Math.floor(Math.random() * 7) });
  }

  function leave() {
    save();
    present = false;
    scene.clear();
  }

  client.on("status", ({ line, state, code }) => {
    if (line === "map") (state === "connected" ? arrive : leave)();
    // A world that restarts forgets everyone. Both lines breaking means that all of `nythros dev` went down.
    const worldIsGone = (line === "map" && code === CLOSE_RESTART) || (!up.map && !up.json);
    if (state === "reconnecting" && worldIsGone) sessionStorage.removeItem(STORAGE_KEY);
  });
  addEventListener("pagehide", save);
  setInterval(save, SAVE_MS);
}
