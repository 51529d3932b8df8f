// `jobs prune`. It is what people run when the disk is full, so it works on the home's files directly: opening the home
// as other commands do can need room, for a migration or for the catalogue.

import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { clearAbandonedDrafts } from "../builtins/files/drafts.ts";
import { eraseAbandonedRuns } from "../builtins/script/run-folder.ts";
import { eraseJobFolder, readUsage } from "../builtins/undo/usage.ts";
import { moment } from "../core/duration.ts";
import { BehestError, isDiskFull } from "../core/errors.ts";
import { compact, describeUsers, overwrite, sizeOnDisk } from "../store/compact.ts";
import { Database } from "../store/database.ts";
import { readJobRow } from "../store/jobs.ts";
import { isLocked } from "../store/jobs-lock.ts";
import { isBusy } from "../store/lock-wait.ts";
import { deleteRows, imageWithout } from "../store/prune-rows.ts";
import { blobMentions, type PruneSelection, runningJobs, selectForPruning } from "../store/prune-selection.ts";
import { blobNames, blobsNamedIn } from "./audit.ts";

export interface PruneOptions {
  olderThan?: string;
  keep?: number;
  plans?: boolean;
  dryRun?: boolean;
}

export interface PruneResult {
  /** How many jobs were deleted. */
  pruned: number;
  pruned_plans: number;
  /** The stored plans of those jobs that stay. They still hold their requests and input values. */
  kept_plans: number;
  /** The size of the output files that were deleted. */
  freed_bytes: number;
  freed_database_bytes: number;
  /** The size of the copies for undo that were erased. */
  freed_undo_bytes: number;
  dry_run: boolean;
}

/** Runs work that needs the database to itself. A caller that has it open closes it meanwhile. */
type WhileClosed = (work: () => void) => void;

/** Erases ended jobs with all their data, and gives the room back. */
export function pruneHome(homePath: string, options: PruneOptions, whileClosed: WhileClosed = (work) => work()) {
  const { olderThan, keep, plans } = options;
  if (olderThan === undefined && keep === undefined && !plans) {
    throw new BehestError("invalid_argument", "Say which jobs to delete.", {
      suggestion: "Give --older-than 30d, --keep 1000, or both.",
    });
  }
  return new Pruning(homePath, options).run(whileClosed);
}

class Pruning {
  readonly #homePath: string;
  readonly #options: PruneOptions;
  readonly #until: string | undefined;
  readonly #result: PruneResult;

  constructor(homePath: string, options: PruneOptions) {
    const { olderThan, dryRun = false } = options;
    this.#homePath = homePath;
    this.#options = options;
    this.#until = olderThan === undefined ? undefined : moment(olderThan);
    this.#result = {
      pruned: 0,
      pruned_plans: 0,
      kept_plans: 0,
      freed_bytes: 0,
      freed_database_bytes: 0,
      freed_undo_bytes: 0,
      dry_run: dryRun,
    };
  }

  file(...parts: string[]): string {
    return join(this.#homePath, ...parts);
  }

  run(whileClosed: WhileClosed): PruneResult {
    const file = this.file("behest.db");
    if (!existsSync(file)) return this.#result;
    const sizeBefore = sizeOnDisk(file);
    if (!this.#pruneWithRoom(file)) whileClosed(() => this.#pruneWithoutRoom(file));
    if (!this.#options.dryRun) this.#result.freed_database_bytes = Math.max(0, sizeBefore - sizeOnDisk(file));
    return this.#result;
  }

  /** The usual way, beside whatever else is running. It gives false if the disk is too full to finish. */
  #pruneWithRoom(file: string): boolean {
    let db: Database | undefined;
    try {
      const opened = new Database(file, { asItIs: true });
      db = opened;
      if (db.version === 0) return true;
      if (this.#options.dryRun) {
        this.#count(this.#select(db));
        return true;
      }
      // One transaction, so that no job can be resumed between being chosen and being deleted.
      const deleted = db.transaction(() => {
        const selection = this.#select(opened);
        // The files go first, since that may make the room for the rest.
        this.#removeFiles(opened, selection);
        deleteRows(opened, selection);
        return selection;
      });
      this.#count(deleted);
      return compact(db);
    } catch (error) {
      if (isDiskFull(error)) return false;
      throw error;
    } finally {
      db?.close();
    }
  }

  #pruneWithoutRoom(file: string): void {
    let db: Database | undefined;
    try {
      db = new Database(file, { asItIs: true, alone: true });
      const selection = this.#select(db);
      this.#count(selection);
      if (this.#options.dryRun) return;
      this.#removeFiles(db, selection);
      overwrite(db, imageWithout(db, selection));
    } catch (error) {
      if (!isBusy(error)) throw error;
      const message = `The disk is too full to erase jobs from ${file} while it is open in ${describeUsers(file)}.`;
      throw new BehestError("config_error", message, {
        suggestion: "End that process, or make a little room, and run the same command again.",
        retryable: true,
      });
    } finally {
      db?.close();
    }
  }

  #select(db: Database): PruneSelection {
    const { olderThan, keep, plans = false } = this.#options;
    const abandoned = runningJobs(db)
      .filter(({ engine, owner }) => engine === "local" && owner !== null && !isLocked(this.file("locks", owner)))
      .map(({ seq }) => seq);
    // With `--plans` alone, every job stays.
    const keptByDefault = olderThan === undefined ? Number.POSITIVE_INFINITY : 0;
    return selectForPruning(db, { until: this.#until, keep: keep ?? keptByDefault, plans, abandoned });
  }

  /** It adds, because a prune that runs out of room half way makes a second selection. */
  #count({ jobs, listedPlans, plansLeft }: PruneSelection): void {
    this.#result.pruned += jobs.length;
    this.#result.pruned_plans += listedPlans;
    this.#result.kept_plans += plansLeft.length;
  }

  /** Removes the locks and drafts that dead runners left, the copies for undo, and the blobs that nothing else names. */
  #removeFiles(db: Database, selection: PruneSelection): void {
    const pruned = new Set(selection.jobs);
    let oldestStart = Date.now();
    for (const { seq, owner, started_at } of runningJobs(db)) {
      if (!pruned.has(seq)) oldestStart = Math.min(oldestStart, Date.parse(started_at));
      else if (owner) rmSync(this.file("locks", owner), { force: true });
    }
    clearAbandonedDrafts(this);
    eraseAbandonedRuns(this, db);
    this.#removeCopies(db, pruned);
    if (existsSync(this.file("blobs"))) this.#removeBlobs(db, selection, oldestStart);
  }

  /** Copies whose job is no longer in the log go too. */
  #removeCopies(db: Database, pruned: Set<number>): void {
    for (const usage of readUsage(this).values()) {
      const row = readJobRow(db, usage.job);
      const isBeingUndone = () => isLocked(this.file("undo", usage.job, "lock"));
      if ((row && !pruned.has(row.seq)) || isBeingUndone()) continue;
      eraseJobFolder(this, usage);
      this.#result.freed_undo_bytes += usage.bytes;
    }
  }

  /**
   * A blob that was written after `oldestStart` may be about to be named by a running job. It goes only if a pruned job
   * is known to have been the last to write it.
   */
  #removeBlobs(db: Database, selection: PruneSelection, oldestStart: number): void {
    const mentions = blobMentions(db, selection);
    const keptTexts = mentions.filter(({ isPruned }) => !isPruned).map(({ text }) => text);
    const kept = new Set(blobNames(this, keptTexts));
    const lastMentioned = new Map<string, number>();
    for (const { text, at } of mentions) {
      // Files and events are dated by the same clock, but an event's time is cut to the millisecond.
      const time = at === null ? 0 : Date.parse(at) + 1;
      for (const name of blobsNamedIn(text)) lastMentioned.set(name, Math.max(time, lastMentioned.get(name) ?? 0));
    }
    for (const name of readdirSync(this.file("blobs"))) {
      const stats = statSync(this.file("blobs", name), { throwIfNoEntry: false });
      const unneededBefore = Math.max(oldestStart, lastMentioned.get(name) ?? 0);
      if (!stats?.isFile() || kept.has(name) || stats.mtimeMs >= unneededBefore) continue;
      rmSync(this.file("blobs", name), { force: true });
      this.#result.freed_bytes += stats.size;
    }
  }
}
