import { existsSync, readdirSync, rmSync } from "node:fs";
import { parseJson, toJson } from "../core/value.ts";
import { readText, writePrivate } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import { holdLock, isLocked } from "../store/jobs-lock.ts";

export const DEFAULT_PORT = 7342;

/** A running server, as other processes of the same home see it. */
export interface RunningServer {
  pid: number;
  port: number;
  url: string;
  cwd: string;
  started_at: string;
}

const fileOf = (home: Home, pid: number | string, kind: "json" | "lock") => home.file("server", `${pid}.${kind}`);

/** The lock dies with the process, so a note that a crash left behind never gets another process signalled. */
export function announce(home: Home, presence: RunningServer): () => void {
  const release = holdLock(fileOf(home, presence.pid, "lock"));
  writePrivate(fileOf(home, presence.pid, "json"), toJson(presence));
  return () => {
    rmSync(fileOf(home, presence.pid, "json"), { force: true });
    release();
  };
}

export function runningServers(home: Home): RunningServer[] {
  const names = existsSync(home.file("server")) ? readdirSync(home.file("server")) : [];
  return names.flatMap((name) => {
    const pid = /^(\d+)\.json$/.exec(name)?.[1];
    if (!pid) return [];
    try {
      if (isLocked(fileOf(home, pid, "lock"))) return parseJson<RunningServer>(readText(fileOf(home, pid, "json")));
    } catch {
      // It has stopped this moment.
      return [];
    }
    for (const kind of ["json", "lock"] as const) rmSync(fileOf(home, pid, kind), { force: true });
    return [];
  });
}

/** Where the dashboard is, or will be once it is started. */
export const dashboardAddress = (home: Home): string =>
  runningServers(home)[0]?.url ?? `http://127.0.0.1:${DEFAULT_PORT}`;
