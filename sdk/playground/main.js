// Logs in as this tab's guest, and puts the page together.

import { connect } from "../src/index.js";
import { createGuide } from "./guide.js";
import { createHeader } from "./header.js";
import { fill } from "./lib/dom.js";
import { Goods } from "./lib/goods.js";
import { deviceSecret, inventName } from "./lib/guest.js";
import { watchLines } from "./lib/lines.js";
import { Players } from "./lib/players.js";
import { toasts } from "./lib/toasts.js";
import { Controls } from "./map/controls.js";
import { MAP_ID } from "./map/meadow.js";
import { Scene } from "./map/scene.js";
import { trackWhereabouts } from "./map/whereabouts.js";
import { bagPanel } from "./panels/bag.js";
import { chatPanel } from "./panels/chat.js";
import { friendsPanel } from "./panels/friends.js";
import { guildPanel } from "./panels/guild.js";
import { leaderboardPanel } from "./panels/leaderboard.js";
import { mailPanel } from "./panels/mail.js";
import { marketPanel } from "./panels/market.js";
import { questsPanel } from "./panels/quests.js";
import { teamPanel } from "./panels/team.js";
import { showStopped } from "./stopped.js";
import { createTabs } from "./tabs.js";
import { createWire } from "./wire.js";

/** @import { Client } from "../src/index.js" */
/** @typedef {{ client: Client, up: ReturnType<typeof watchLines>, goods: Goods, players: Players }} Game */

const GATEWAY_PORT_ABOVE_PAGE = 5;
const PANELS = {
  Bag: bagPanel,
  Market: marketPanel,
  Mail: mailPanel,
  Quests: questsPanel,
  Leaderboard: leaderboardPanel,
  Chat: chatPanel,
  Team: teamPanel,
  Guild: guildPanel,
  Friends: friendsPanel,
};

async function start() {
  const wire = createWire();
  const client = await connect({
    url: `ws://${location.hostname}:${Number(location.port) + GATEWAY_PORT_ABOVE_PAGE}`,
    credential: { deviceSecret: deviceSecret() },
    onFrame: wire.record,
  });
  client.on("status", ({ state, reason }) => state === "closed" && showStopped(reason));

  const up = watchLines(client);
  const players = new Players(client, up);
  players.learn(client.uid, client.name || (await client.account.rename({ name: inventName() })).name);
  const game = { client, up, players, goods: await Goods.load(client) };

  const scene = new Scene(game);
  trackWhereabouts(game, scene, new Controls(game, scene));
  const tabs = createTabs(game, PANELS);
  fill(
    document.body,
    createHeader(game),
    createGuide(game, tabs.reveal),
    scene.element,
    tabs.element,
    wire.element,
    toasts,
  );

  // The map comes last: by now the scene listens, and the player has a name for others to see.
  await client.map.enter({ mapId: MAP_ID });
}

start().catch((error) => showStopped(error.reason === "unavailable" ? error.reason : error.message));
