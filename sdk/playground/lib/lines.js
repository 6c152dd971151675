// Which of the client's two lines are up, so that the page asks nothing of one that is not.

/** @param {import("../../src/index.js").Client} client */
export function watchLines(client) {
  const up = { json: true, map: false };
  client.on("status", ({ line, state }) => (up[line] = state === "connected"));
  return up;
}
