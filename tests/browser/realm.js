// A whole realm for one test file: `nythros dev` on ports and in a folder of its own.

import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readFile, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM =
  process.env.NYTHROS_PROGRAM ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/nythros");
const CONSOLE_PORT = 18280;
const GATEWAY_PORT = 18285;
const GRPC_PORT = 18290;
const OFFSET_STEP = 220;
const OFFSETS = 60;
const START_TRIES = 10;
const START_MS = 120_000;
const CALL_MS = 30_000;

/** Starts a realm. With `split`, each service is a process of its own. */
export async function startRealm({ split = false } = {}) {
  const definitions = await loadProtos();
  const { offset, folder, stop } = await startOnFreePorts(split);
  const client = new grpc.Client(`127.0.0.1:${GRPC_PORT + offset}`, grpc.credentials.createInsecure());
  const unary = promisify(client.makeUnaryRequest.bind(client));
  const metadata = new grpc.Metadata();
  metadata.set("authorization", "Bearer dev");
  return {
    offset,
    consoleUrl: `http://127.0.0.1:${CONSOLE_PORT + offset}/console/`,
    gatewayUrl: `ws://127.0.0.1:${GATEWAY_PORT + offset}`,
    /** The realm's processes as they are now, each `{name, pid, address}`. */
    processes: async () => JSON.parse(await readFile(join(folder, "processes.json"), "utf8")),
    /** Calls a unary method, such as "ledger.v1.LedgerService/Deposit", with the key `dev`. */
    call(method, request = {}) {
      const [service, name] = method.split("/");
      const { path, requestSerialize, responseDeserialize } = definitions[`nythros.${service}`][name];
      return unary(path, requestSerialize, responseDeserialize, request, metadata, {
        deadline: Date.now() + CALL_MS,
      });
    },
    async stop() {
      client.close();
      await stop();
    },
  };
}

async function loadProtos() {
  const folder = join(ROOT, "proto");
  const files = (await readdir(folder, { recursive: true })).filter((file) => file.endsWith(".proto"));
  const options = { includeDirs: [folder], keepCase: true, longs: Number, enums: String, defaults: true };
  return protoLoader.load(files, options);
}

async function startOnFreePorts(split) {
  for (let tries = 1; ; tries++) {
    try {
      return await start(OFFSET_STEP * randomInt(1, OFFSETS + 1), split);
    } catch (error) {
      if (tries === START_TRIES || !error.message.includes("is already in use")) throw error;
    }
  }
}

async function start(offset, split) {
  const folder = await mkdtemp(join(tmpdir(), "nythros-browser-"));
  const options = ["--port-offset", String(offset), "--data-dir", folder, ...(split ? ["--split"] : [])];
  const child = spawn(PROGRAM, ["dev", ...options], { cwd: ROOT, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  const closed = once(child, "close").catch((error) => (log += error.message));
  async function stop() {
    child.kill("SIGTERM");
    await closed;
    await rm(folder, { recursive: true, force: true });
  }

  const ready = await new Promise((settle) => {
    createInterface(child.stdout).on("line", (line) => line === "nythros ready" && settle(true));
    closed.then(() => settle(false));
    setTimeout(settle, START_MS, false).unref();
  });
  if (ready) return { offset, folder, stop };
  await stop();
  throw new Error(`${PROGRAM} did not become ready:\n${log}`);
}
