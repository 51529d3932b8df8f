import { fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, renameSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Behest } from "../behest.ts";
import { BehestError, type ErrorInfo, messageOf, toBehestError } from "../core/errors.ts";
import { packageFile } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import { announce, type RunningServer, runningServers, updateRecord } from "./running-servers.ts";
import type { ServeOptions } from "./server.ts";
import { chooseTunnel, startTunnel } from "./tunnel.ts";

const STOP_WAIT_MS = 30_000;
const LOG_BYTES = 5 * 2 ** 20;
/** Daemons often reload on SIGHUP, but a server in the foreground gets that when its terminal closes, and must stop. */
const RELOAD_SIGNAL = "SIGUSR2";
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const logFile = (home: Home): string => home.file("server", "log");

const log = (message: string): void =>
  void process.stderr.write(`${new Date().toISOString()} ${message.replace(/\p{Cc}/gu, " ")}\n`);

/** Resolves at the first signal to stop. Its handlers are then removed, so a second signal ends the process at once. */
export function untilStopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      for (const signal of STOP_SIGNALS) process.off(signal, end);
      resolve();
    };
    for (const signal of STOP_SIGNALS) process.on(signal, end);
  });
}

async function openServer(behest: Behest, options: ServeOptions) {
  const { home, cwd } = behest.context;
  const program = chooseTunnel(home, options);
  const server = await (await import("./server.ts")).listen(behest, { ...options, log });
  const running = { pid: process.pid, port: server.port, url: server.url, cwd, started_at: new Date().toISOString() };
  const withdraw = announce(home, running);
  function onAddress(address: string | undefined): void {
    server.url = running.url = address ?? server.local;
    updateRecord(home, running);
    if (address) log(`the tunnel's address is ${address}`);
  }
  const publicUrl = options.publicUrl && server.url;
  const tunnel = program && startTunnel({ home, program, local: server.local, publicUrl, onAddress, log });
  async function close(): Promise<void> {
    // The tunnel ends first. Once the port is free, it would expose whichever program took that next.
    await tunnel?.stop();
    await server.stop();
    withdraw();
    log("stopped");
  }
  return { running, tunnel, close };
}

/** Serves in this process until it is told to end. */
export async function serveHere(
  behest: Behest,
  options: ServeOptions,
  onReady: (running: RunningServer) => Promise<void>,
) {
  const { catalog, cwd } = behest.context;
  // In the background there is a log to write to. Under `serve -d`, but not as a service, there is also a parent to tell.
  const isBackground = Boolean(process.env.BEHEST_DAEMON);
  const parent = isBackground ? process.send?.bind(process) : undefined;
  const isService = isBackground && !parent;
  delete process.env.BEHEST_DAEMON;
  const ended = untilStopSignal();
  process.on(RELOAD_SIGNAL, () =>
    catalog.refresh().then(
      () => log("reloaded"),
      (error) => log(messageOf(error)),
    ),
  );
  function failToStart(error: unknown): never {
    parent?.({ error: toBehestError(error).info });
    throw error;
  }
  const { running, tunnel, close } = await openServer(behest, options).catch(failToStart);
  try {
    // A service may start before the network does. It runs its schedules meanwhile, and its tunnel is tried again.
    if (tunnel && !isService) {
      const outcome = await Promise.race([tunnel.firstTry, ended.then(() => "ended")]);
      if (outcome === "ended") return;
      if (outcome) failToStart(outcome);
    }
    if (isBackground) {
      log(`listening at ${running.url}, in ${cwd}`);
      parent?.({ running });
    } else await onReady(running);
    await ended;
  } finally {
    await close();
  }
}

/** The command line of a server in the background. */
export function serveArguments(home: Home, options: ServeOptions): string[] {
  const { port, host, publicUrl } = options;
  const flags = Object.entries({ port, host, "public-url": publicUrl, tunnel: chooseTunnel(home, options)?.name });
  return ["serve", "--human", ...flags.flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`))];
}

/** Starts a server in a process of its own, and returns once it listens. */
export async function startDaemon({ context: { home, cwd } }: Behest, options: ServeOptions): Promise<RunningServer> {
  const args = serveArguments(home, options);
  const file = logFile(home);
  mkdirSync(home.file("server"), { recursive: true, mode: 0o700 });
  if (existsSync(file) && statSync(file).size > LOG_BYTES) renameSync(file, `${file}.old`);
  const output = openSync(file, "a", 0o600);
  const child = fork(packageFile("dist", "cli.cjs"), args, {
    cwd,
    detached: true,
    stdio: ["ignore", output, output, "ipc"],
    execArgv: [],
    env: { ...home.inherited, BEHEST_HOME: home.path, BEHEST_DAEMON: "1" },
  });
  closeSync(output);
  const [reply] = await Promise.race([once(child, "message"), once(child, "disconnect")]);
  if (child.connected) child.disconnect();
  child.unref();
  const { running, error }: { running?: RunningServer; error?: ErrorInfo } = reply ?? {};
  if (running) return running;
  throw new BehestError(error?.type ?? "internal_error", error?.message ?? "The server ended as it started.", {
    suggestion: error?.suggestion ?? "See `behest serve logs`.",
  });
}

export const serversOn = (home: Home, port?: number): RunningServer[] =>
  runningServers(home).filter((server) => server.port === (port ?? server.port));

export function signalReload(servers: RunningServer[]): void {
  for (const { pid } of servers) process.kill(pid, RELOAD_SIGNAL);
}

/** Stops servers, and returns once they have cancelled their jobs and closed. */
export async function stopServers(home: Home, servers: RunningServer[]): Promise<void> {
  const deadline = Date.now() + STOP_WAIT_MS;
  for (const { pid } of servers) process.kill(pid, "SIGTERM");
  while (runningServers(home).some(({ pid }) => servers.some((server) => server.pid === pid))) {
    if (Date.now() > deadline) {
      throw new BehestError("integration_error", "The server is still waiting for a step to stop.", {
        suggestion: "Run `behest serve stop` again to end it at once.",
      });
    }
    await sleep(50);
  }
}
