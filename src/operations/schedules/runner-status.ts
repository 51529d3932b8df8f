// Whether anything is running the schedules. A server holds a lock for as long as it does, and `run-due` notes its time.

import { existsSync, readdirSync, rmSync } from "node:fs";
import type { Home } from "../../home/home.ts";
import { newId } from "../../store/ids.ts";
import { holdLock, isLocked } from "../../store/jobs-lock.ts";
import { readMemo, writeMemo } from "../../store/memos.ts";

const FOLDER = "runners";
const RUN_DUE_MEMO = "run-due at";

export interface RunnerStatus {
  /** A server is running the schedules. */
  serving: boolean;
  /** When `schedules run-due` was last called, if ever. */
  run_due_at: string | null;
}

const lockFiles = (home: Home): string[] =>
  existsSync(home.file(FOLDER)) ? readdirSync(home.file(FOLDER)).map((name) => home.file(FOLDER, name)) : [];

/** Gives the function that takes the announcement back. It also clears away those of servers that were killed. */
export function announceRunner(home: Home): () => void {
  for (const file of lockFiles(home)) if (!isLocked(file)) rmSync(file, { force: true });
  return holdLock(home.file(FOLDER, newId()));
}

export const noteRunDue = ({ db }: Home): void => writeMemo(db, RUN_DUE_MEMO, new Date().toISOString());

export function runnerStatus(home: Home): RunnerStatus {
  return {
    serving: lockFiles(home).some((file) => isLocked(file)),
    run_due_at: readMemo<string>(home.db, RUN_DUE_MEMO) ?? null,
  };
}
