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

export const updateRecord = (home: Home, running: RunningServer): void =>
  writePrivate(fileOf(home, running.pid, "json"), toJson(running));

/**
 * Records a running server in the home, and gives the function that removes the record. The record counts only while
 * its lock is held, so one that a crash left behind never leads to a signal for another process with the same id.
 */
export function announce(home: Home, running: RunningServer): () => void {
  const release = holdLock(fileOf(home, running.pid, "lock"));
  updateRecord(home, running);
  return () => {
    rmSync(fileOf(home, running.pid, "json"), { force: true });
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
      // The server stopped while its record was being read.
      return [];
    }
    for (const kind of ["json", "lock"] as const) rmSync(fileOf(home, pid, kind), { force: true });
    return [];
  });
}

/** Where the dashboard is, or will be once it is started. */
export const dashboardAddress = (home: Home): string =>
  runningServers(home)[0]?.url ?? `http://127.0.0.1:${DEFAULT_PORT}`;
