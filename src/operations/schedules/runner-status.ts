// Whether anything is running the schedules. A server holds a lock for as long as it does, and `run-due` notes its time.

import { existsSync, readdirSync } from "node:fs";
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

/** Gives the function that takes the announcement back. */
export const announceRunner = (home: Home): (() => void) => holdLock(home.file(FOLDER, newId()));

export const noteRunDue = ({ db }: Home): void => writeMemo(db, RUN_DUE_MEMO, new Date().toISOString());

export function runnerStatus(home: Home): RunnerStatus {
  const locks = existsSync(home.file(FOLDER)) ? readdirSync(home.file(FOLDER)) : [];
  return {
    serving: locks.some((name) => isLocked(home.file(FOLDER, name))),
    run_due_at: readMemo<string>(home.db, RUN_DUE_MEMO) ?? null,
  };
}
