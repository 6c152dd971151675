import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { startRealm } from "../../tests/browser/realm.js";

const SDK = fileURLToPath(new URL("..", import.meta.url));
const TSC = join(SDK, "../node_modules/.bin/tsc");
const STEP_MS = 180_000;

const game = (url) => `
import { connect, NythrosError, type Stack } from "nythros-client";

const client = await connect({ url: "${url}", credential: { username: "1001", password: "secret" }, mapId: "map-1" });
const balances: Stack[] = (await client.economy.holdings()).balances;
client.on("entity_moved", ({ position }) => position.x.toFixed());
client.on("raid:begun", (payload: unknown) => payload);
console.log(client.uid, balances[0].itemId, NythrosError.name);
client.close();

export function mistakes() {
  // @ts-expect-error: a purchase needs its price.
  client.auction.buy({ auctionId: "auc-1" });
  // @ts-expect-error: a chat message has no position.
  client.on("chat:message", ({ position }) => position);
  // @ts-expect-error: a misspelt push has no known fields.
  client.on("chat:mesage", ({ content }) => content);
}
`;

test("the packed SDK installs in an empty folder, type-checks and logs in", async (t) => {
  const realm = await startRealm();
  t.after(() => realm.stop());
  const folder = await mkdtemp(join(tmpdir(), "nythros-game-"));
  t.after(() => rm(folder, { recursive: true }));
  const run = (program, options, cwd = folder) =>
    promisify(execFile)(program, options, { cwd, timeout: STEP_MS }).catch((error) =>
      assert.fail(`${error.message}${error.stdout}`),
    );

  await run("npm", ["pack", "--pack-destination", folder], SDK);
  const [archive] = await readdir(folder);
  await run("npm", ["install", "--prefix", folder, "--prefer-offline", "--no-audit", "--no-fund", `./${archive}`]);
  const shipped = await readdir(join(folder, "node_modules/nythros-client"));
  assert.deepEqual(shipped.sort(), ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "package.json", "src", "types"]);

  await writeFile(join(folder, "game.mts"), game(realm.gatewayUrl));
  await run(TSC, ["--strict", "--module", "nodenext", "--target", "es2023", "game.mts"]);
  assert.equal((await run(process.execPath, ["game.mjs"])).stdout, "1001 coin NythrosError\n");
});
