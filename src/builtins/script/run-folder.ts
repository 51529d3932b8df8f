// Where a run of `script.change` is kept from its preview to its approval: `undo/scripts/JOB/STEP` in the home. What
// is in it is not masked, so it lies with the copies for undo, which no step can reach.

import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ErrorInfo } from "../../core/errors.ts";
import { writeAtomically } from "../../home/atomic-write.ts";
import type { Home } from "../../home/home.ts";
import { realPath } from "../../home/paths.ts";
import type { Database } from "../../store/database.ts";
import { readJobRow } from "../../store/jobs.ts";
import { eraseCopy } from "../undo/usage.ts";
import type { OverlayRun } from "./changes.ts";

/** A worker's job is in another machine's log, so only its age tells that it has ended. */
const UNKNOWN_JOB_MS = 24 * 60 * 60 * 1000;

/** How a preview's run ended. One that failed is kept too, so that approving it cannot run it again. */
export type PreviewedRun = { argumentsHash: string; notices: string[] } & (
  | { run: OverlayRun; error?: undefined }
  | { run?: undefined; error: ErrorInfo }
);

export class RunFolder {
  readonly path: string;
  readonly upper: string;
  readonly work: string;
  readonly stdout: string;
  readonly record: string;

  constructor(home: Home, job: { id: string; step: string }) {
    this.path = join(realPath(home.path), "undo", "scripts", job.id, hash("sha256", job.step).slice(0, 16));
    this.upper = join(this.path, "upper");
    this.work = join(this.path, "work");
    this.stdout = join(this.path, "stdout");
    this.record = join(this.path, "run.json");
  }

  /** Makes the folder, empty. */
  create(): void {
    this.erase();
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  save(previewed: PreviewedRun): void {
    // The kernel closes its work folder to everyone, which would get in the way of deleting the home.
    eraseCopy(this.work);
    writeAtomically(this.record, JSON.stringify(previewed));
  }

  read(): PreviewedRun | undefined {
    return existsSync(this.record) ? JSON.parse(readFileSync(this.record, "utf8")) : undefined;
  }

  erase(): void {
    eraseCopy(this.path);
  }
}

/** Erases the runs that can no longer be approved, such as those of a job that was cancelled. */
export function eraseAbandonedRuns(home: Pick<Home, "file">, db: Database): void {
  const folder = home.file("undo", "scripts");
  for (const job of existsSync(folder) ? readdirSync(folder) : []) {
    const status = readJobRow(db, job)?.status;
    const age = Date.now() - (statSync(join(folder, job), { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const isInUse = status ? status === "running" || status === "waiting" : age < UNKNOWN_JOB_MS;
    if (!isInUse) eraseCopy(join(folder, job));
  }
}
