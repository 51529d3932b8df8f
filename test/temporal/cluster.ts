import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa, type ResultPromise } from "execa";

const CLI = join(import.meta.dirname, "../../dist/cli.cjs");

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

export async function end(child, signal = "SIGKILL") {
  child.kill(signal);
  return child;
}

/** A dev server on a free loopback port. With `durable`, it keeps a database file and can be killed and started again. */
export async function devServer({ durable = false, settings = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "behest-temporal-"));
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: folder, TEMPORAL_ADDRESS: address };
  const temporal = (...args) => execa("temporal", args, { env, extendEnv: false, reject: false });
  const tuned = { "history.transferProcessorMaxPollRPS": 10_000, ...settings };
  const pragmas = ["--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=NORMAL"];
  let child: ResultPromise;
  async function start() {
    child = temporal(
      ...["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", `${port}`, "--log-level", "never"],
      ...Object.entries(tuned).flatMap(([name, value]) => ["--dynamic-config-value", `${name}=${value}`]),
      ...(durable ? ["--db-filename", join(folder, "temporal.db"), ...pragmas] : []),
    );
    while ((await temporal("workflow", "count", "--command-timeout", "2s")).failed) {
      if (child.exitCode !== null) throw new Error((await child).stderr);
      await sleep(200);
    }
  }
  await start();
  return {
    /** The variables that name it, and keep the user's own Temporal profile out. */
    env: { TEMPORAL_ADDRESS: address, TEMPORAL_CONFIG_FILE: join(folder, "temporal.toml") },
    temporal,
    start,
    kill: () => end(child),
    async stop() {
      await end(child);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** `behest worker` as a process. `ready` settles once it takes work. */
export function spawnWorker(env, ...args) {
  const child = execa(process.execPath, [CLI, "worker", ...args], {
    env,
    cwd: env.HOME,
    forceKillAfterDelay: false,
    extendEnv: false,
    reject: false,
  });
  const ready = new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => text.includes("is ready") && resolve());
    child.then(({ stdout, stderr }) => reject(new Error(`The worker ended: ${stdout}${stderr}`)));
  });
  return { child, ready };
}
