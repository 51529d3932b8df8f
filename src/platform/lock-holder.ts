// Finds out which process keeps the database locked, so that a message can name it. SQLite itself does not tell.

import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { isLinux } from "./index.ts";
import { programName, psColumns } from "./processes.ts";

export interface LockHolder {
  pid: number;
  program: string;
  /** It was suspended by a signal or a debugger, so waiting for it is of no use. */
  isStopped: boolean;
}

/** SQLite's write lock is on this byte of the `-shm` file. */
const WRITE_LOCK_BYTE = 120;

/** A line of /proc/locks, such as `1: POSIX ADVISORY WRITE 4321 fe:00:9977866 120 120`. */
const LOCK_LINE = /^\d+: POSIX +\w+ +(?<kind>READ|WRITE) (?<pid>\d+) \w+:\w+:(?<inode>\d+) (?<start>\d+)/gm;

/** The locks that other processes have on a file. Only Linux lists them. */
function locksOn(file: string) {
  const inode = String(statSync(file, { bigint: true, throwIfNoEntry: false })?.ino);
  return [...readFileSync("/proc/locks", "utf8").matchAll(LOCK_LINE)]
    .map(({ groups = {} }) => groups)
    .filter((lock) => lock.inode === inode && Number(lock.pid) !== process.pid)
    .map(({ kind, pid, start }) => ({ isExclusive: kind === "WRITE", pid: Number(pid), start: Number(start) }));
}

function describeOnLinux(pid: number): LockHolder {
  const [, program = "", state = ""] = /\((.*)\) (\w)/s.exec(readFileSync(`/proc/${pid}/stat`, "utf8")) ?? [];
  return { pid, program, isStopped: state.toUpperCase() === "T" };
}

function findOnLinux(file: string): LockHolder | undefined {
  const databaseLocks = locksOn(file);
  const writer =
    locksOn(`${file}-shm`).find(({ isExclusive, start }) => isExclusive && start === WRITE_LOCK_BYTE) ??
    databaseLocks.find(({ isExclusive }) => isExclusive);
  return writer && describeOnLinux(writer.pid);
}

/** Other systems tell only who has the file open. See lsof(8) and ps(1). */
function usersByLsof(file: string): LockHolder[] {
  const linesOf = (program: string, ...args: string[]) =>
    execFileSync(program, args, { encoding: "utf8", stdio: "pipe", timeout: 2000 }).trim().split("\n");
  const pids = linesOf("lsof", "-t", "--", file).filter((pid) => Number(pid) !== process.pid);
  return linesOf("ps", ...psColumns("pid", "state", "comm"), "-p", pids.join(",")).map((line) => {
    const [pid, state = "", ...program] = line.trim().split(/\s+/);
    return { pid: Number(pid), program: programName(program), isStopped: state.startsWith("T") };
  });
}

/** The other processes that have the database open, as far as the system tells. */
export function findUsers(file: string): LockHolder[] {
  try {
    if (!isLinux) return usersByLsof(file);
    return [...new Set(locksOn(file).map(({ pid }) => pid))].map(describeOnLinux);
  } catch {
    return [];
  }
}

/** The process that holds the write lock, if that can be found out. */
export function findWriter(file: string): LockHolder | undefined {
  try {
    // Where locks are not listed, a stopped process that has the file open is the only suspect worth naming.
    return isLinux ? findOnLinux(file) : usersByLsof(file).find(({ isStopped }) => isStopped);
  } catch {
    return undefined;
  }
}

export const describeHolder = ({ pid, program, isStopped }: LockHolder): string =>
  `process ${pid} (${program}${isStopped ? ", which is stopped" : ""})`;
