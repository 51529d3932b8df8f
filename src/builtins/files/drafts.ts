// New content is built under a temporary name beside its target. A process that is killed cannot remove such a draft,
// so each one is recorded in the home, beside a lock that shows whether its process is still alive.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { draftPathFor } from "../../home/atomic-write.ts";
import { decodeName, osPath } from "../../home/file-names.ts";
import type { Home } from "../../home/home.ts";
import { newId } from "../../store/ids.ts";
import { holdLock, isLocked } from "../../store/jobs-lock.ts";
import type { CallWith } from "../builtin.ts";

const DRAFT_NAME = /\/\.[^/]*\.\d+\.\w+\.tmp$/;

/** Gives `work` the path of a draft for the target, and removes whatever is left there afterwards. */
export async function withRecordedDraft<T>(
  { session }: CallWith,
  target: string,
  work: (draft: string) => Promise<T>,
): Promise<T> {
  await session.shared("clear drafts", () => clearAbandonedDrafts(session.home));
  await mkdir(osPath(dirname(target)), { recursive: true });
  const draft = draftPathFor(target);
  const record = session.home.file("drafts", newId());
  const release = holdLock(`${record}.lock`);
  try {
    writeFileSync(record, osPath(draft));
    return await work(draft);
  } catch (error) {
    throw namingTarget(error, draft, target);
  } finally {
    // If the draft cannot be removed now, its record stays, so that a later job tries again.
    await rm(osPath(draft), { force: true, recursive: true }).then(
      () => rmSync(record, { force: true }),
      () => {},
    );
    release();
  }
}

/** The user knows nothing of the draft, so an error about it is told of its target. */
function namingTarget(error: unknown, draft: string, target: string): unknown {
  if (!(error instanceof Error)) return error;
  // Node's errors give a name that is not UTF-8 with replacement characters.
  const rename = (text: string) => text.replaceAll(osPath(draft).toString(), () => target);
  const fields = error as unknown as Record<string, unknown>;
  for (const key of ["message", "path", "dest"]) {
    const text = fields[key];
    if (typeof text === "string" && rename(text) !== text) fields[key] = rename(text);
  }
  return error;
}

/** Removes the drafts of processes that have died. */
export function clearAbandonedDrafts(home: Pick<Home, "file">): void {
  const folder = home.file("drafts");
  const names = existsSync(folder) ? readdirSync(folder) : [];
  for (const record of names.filter((name) => !name.includes(".")).map((name) => join(folder, name))) {
    if (isLocked(`${record}.lock`)) continue;
    try {
      const draft = decodeName(readFileSync(record));
      if (DRAFT_NAME.test(draft)) rmSync(osPath(draft), { force: true, recursive: true });
      rmSync(`${record}.lock`, { force: true });
      rmSync(record);
    } catch {
      // Another process has just cleared it, or its folder is closed to us. Neither is a reason to fail this job.
    }
  }
}
