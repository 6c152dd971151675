import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import { test } from "node:test";

async function sourcesIn(path) {
  const folder = new URL(path, import.meta.url);
  const read = async (file) => [file, await readFile(new URL(file, folder), "utf8")];
  return Promise.all((await readdir(folder)).map(read));
}

test("the SDK has every request that the edge routes", async () => {
  const sdk = (await sourcesIn("../src/requests/")).map(([, source]) => source).join("");
  const declared = (await sourcesIn("../../edge/src/routes/")).flatMap(([file, source]) => {
    const [family] = file.split(/[_.]/);
    const actions = source.match(/^actions!\([^)]*\)/m)?.[0] ?? "";
    return [...actions.matchAll(/"(\w+)"/g)].map(([, action]) => `${family}:${action}`);
  });
  // The families that are too small for `actions!` are matched by name.
  const router = await readFile(new URL("../../edge/src/routes.rs", import.meta.url), "utf8");
  const matched = [...router.matchAll(/\("(\w+)", "(\w+)"\)[^\n]*=>|kind == "(\w+)" =>/g)].map(
    ([, family, action, whole]) => whole ?? `${family}:${action}`,
  );
  const types = [...declared, ...matched];
  for (const known of ["guild:search", "map:enter", "equip"]) assert.ok(types.includes(known), known);
  const missing = types.filter((type) => !sdk.includes(`("${type}"`));
  assert.deepEqual(missing, []);
});
