// The map line never tells a player their own position. The server keeps it for a while after a socket
// closes, and otherwise starts them afresh, so the page does the same across reloads and reconnects.

import { START } from "./meadow.js";

/** @import { Client } from "../../src/index.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Scene } from "./scene.js" */

const STORAGE_KEY = "whereabouts";
const KEPT_MS = 30_000;
const SAVE_MS = 1000;

/** @param {Client} client @param {Scene} scene @param {Controls} controls */
export function trackWhereabouts(client, scene, controls) {
  let present = false;

  function save() {
    if (present)
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ position: scene.me.position, at: Date.now() }));
  }

  function arrive() {
    present = true;
    const last = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");
    if (last && Date.now() - last.at < KEPT_MS) return scene.moveMe(last.position);
    scene.moveMe(START);
    // Everyone starts on the same spot, so each steps aside, within the cell that sees both monsters.
    controls.walkTo({ x: Math.floor(Math.random() * 9), y: Math.floor(Math.random() * 7) });
  }

  function leave() {
    save();
    present = false;
    scene.clear();
  }

  client.on("status", ({ line, state }) => line === "map" && (state === "connected" ? arrive() : leave()));
  addEventListener("pagehide", save);
  setInterval(save, SAVE_MS);
}
