// Writes the map line's code tables from the file that the server compiles in. With --check, only compares.

import { readFile, writeFile } from "node:fs/promises";

const SOURCE = new URL("../../protocol/vocabulary.tsv", import.meta.url);
const MODULE = new URL("../src/codec/vocabulary.js", import.meta.url);

const rows = (await readFile(SOURCE, "utf8")).split("\n").map((line) => line.split("\t"));

function table(constant, wanted) {
  const entries = rows.filter(([kind]) => kind === wanted).map(([, code, name]) => `  ["${name}", ${code}],\n`);
  return `export const ${constant} = new Map([\n${entries.join("")}]);\n`;
}

const text = [
  "// Generated from protocol/vocabulary.tsv by `npm run vocabulary` in sdk/. Do not edit.\n",
  table("FRAME_CODES", "frame"),
  table("KEY_CODES", "key"),
].join("\n");

if (!process.argv.includes("--check")) {
  await writeFile(MODULE, text);
} else if ((await readFile(MODULE, "utf8")) !== text) {
  console.error("sdk/src/codec/vocabulary.js is stale: run `npm run vocabulary` in sdk/");
  process.exitCode = 1;
}
