// The console's frame: who is signed in, the navigation, and which page the address names.

import { ApiError, post, session } from "./lib/api.js";
import { failure } from "./lib/cards.js";
import { action, h } from "./lib/dom.js";
import { toast } from "./lib/dialogs.js";
import { currentRoute, link } from "./lib/routes.js";
import { broadcastPage } from "./pages/broadcast.js";
import { grantPage } from "./pages/grant.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { journalPage } from "./pages/journal.js";
import { leaderboardsPage } from "./pages/leaderboards.js";
import { logPage } from "./pages/log.js";
import { marketPage } from "./pages/market.js";
import { overviewPage } from "./pages/overview.js";
import { playerPage } from "./pages/player.js";
import { playersPage } from "./pages/players.js";
import { signInPage } from "./pages/sign-in.js";

/** @type {{ id: string, title: string, render: (query: URLSearchParams) => Node, under?: string }[]} */
const PAGES = [
  { id: "overview", title: "Overview", render: overviewPage },
  { id: "players", title: "Players", render: playersPage },
  { id: "player", title: "Player", render: playerPage, under: "players" },
  { id: "journal", title: "Journal", render: journalPage },
  { id: "market", title: "Market", render: marketPage },
  { id: "leaderboards", title: "Leaderboards", render: leaderboardsPage },
  { id: "jobs", title: "Jobs", render: jobsPage },
  { id: "job", title: "Job", render: jobPage, under: "jobs" },
  { id: "grant", title: "New grant", render: grantPage, under: "jobs" },
  { id: "broadcast", title: "Broadcast", render: broadcastPage },
  { id: "log", title: "Action log", render: logPage },
];

function render() {
  if (!session.operator) {
    document.title = "Sign in · Nythros console";
    document.body.replaceChildren(signInPage());
    return;
  }
  const { id, query } = currentRoute();
  const page = PAGES.find((page) => page.id === id) ?? PAGES[0];
  document.title = `${page.title} · Nythros console`;
  const content = h("main", {}, page.render(query));
  document.body.replaceChildren(h("div.shell", {}, sidebar(page.under ?? page.id), content));
  scrollTo(0, 0);
}

/** @param {string} current */
function sidebar(current) {
  const links = PAGES.filter((page) => !page.under).map((page) =>
    Object.assign(link(page.title, page.id), { ariaCurrent: page.id === current ? "page" : null }),
  );
  const signOut = () =>
    post("sign-out", {}).then(
      () => session.set(null),
      (error) => toast(`You are still signed in. ${error.message}`),
    );
  return h(
    "aside.sidebar",
    {},
    h("div.brand", {}, h("img", { src: "icon.svg", alt: "" }), "Nythros"),
    h("nav", {}, links),
    h(
      "div.operator",
      {},
      h("strong", {}, session.operator?.name),
      h("small", {}, session.operator?.administrator ? "Administrator" : "Operator"),
      h("small", {}, `Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}`),
      action("Sign out", signOut),
    ),
  );
}

async function start() {
  try {
    session.set(await post("session", {}));
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) render();
    else document.body.replaceChildren(h("main.gate", {}, h("div.card", {}, failure(error, start))));
  }
}

session.onChange = render;
addEventListener("hashchange", render);
start();
