// Changes to one file take turns, between the steps of a job and between all the processes that share a home.
// A turn is an SQLite lock on an empty file in the home, which the system drops if the process dies.
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { osPath } from "../../home/file-names.ts";
import { realPath } from "../../home/paths.ts";
import { tryLock } from "../../store/try-lock.ts";
import type { CallWith } from "../builtin.ts";
import { untilAborted } from "./until-aborted.ts";

/** Deleting a lock file would race with taking it, so all files share this many, which are never deleted. */
const LOCK_COUNT = 256;
const MAX_POLL_MS = 20;
const PATIENCE_MS = 2000;

/** For each lock, a promise that resolves when the last step in this process's queue has had its turn. */
const queues = new Map<string, Promise<unknown>>();

/** Runs `change` while no other step is changing any of these paths. */
export async function inTurn<T>(call: CallWith, paths: string[], change: () => Promise<T>): Promise<T> {
  const locks = new Set(paths.flatMap(identitiesOf).map((identity) => lockFor(call, identity)));
  const releases: (() => void)[] = [];
  const explainWait = () =>
    call.log("note", `Waiting for another step that is changing ${paths.slice(0, 2).join(" or ")}.`);
  const waiting = setTimeout(explainWait, PATIENCE_MS);
  try {
    // Everyone takes the locks in the same order, so no two steps can wait for each other.
    for (const lock of [...locks].sort()) {
      const { turn, leave } = joinQueue(lock);
      releases.push(leave);
      await untilAborted(turn, call.signal);
      releases.push(await takeLock(lock, call.signal));
    }
    clearTimeout(waiting);
    return await change();
  } finally {
    clearTimeout(waiting);
    for (const release of releases.reverse()) release();
  }
}

/** Every name of one file has an identity in common, whether it differs by a link, a hard link or letter case. */
function identitiesOf(path: string): string[] {
  const name = realPath(path).normalize().toLowerCase();
  try {
    const stats = statSync(osPath(path));
    return stats.isFile() && stats.nlink > 1 ? [name, `${stats.dev}:${stats.ino}`] : [name];
  } catch {
    return [name];
  }
}

function lockFor({ session }: CallWith, identity: string): string {
  const hash = Buffer.from(identity).reduce((sum, byte) => (sum * 31 + byte) % 1_000_003, 0);
  return session.home.file("file-locks", String(hash % LOCK_COUNT));
}

function joinQueue(lock: string): { turn: Promise<unknown>; leave(): void } {
  const turn = queues.get(lock) ?? Promise.resolve();
  let leave = () => {};
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  queues.set(
    lock,
    turn.then(() => left),
  );
  return { turn, leave };
}

/** Polls, because SQLite's own wait would block every other step. Gives the function that lets the lock go. */
async function takeLock(file: string, signal: AbortSignal): Promise<() => void> {
  for (;;) {
    const release = tryLock(file);
    if (release) return release;
    await sleep(Math.random() * MAX_POLL_MS, undefined, { signal });
  }
}
