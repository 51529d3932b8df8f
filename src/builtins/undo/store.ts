// The folder `undo/` in the home: for each job a folder with its journal and its copies. Nothing in it is masked.
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { BehestError, messageOf } from "../../core/errors.ts";
import type { Session } from "../../drivers/session.ts";
import type { Home } from "../../home/home.ts";
import { readJobRow } from "../../store/jobs.ts";
import { isLocked } from "../../store/jobs-lock.ts";
import { tryLock } from "../../store/try-lock.ts";
import { type Bounds, boundsOf } from "./bounds.ts";
import { type Entry, Journal, type Kept } from "./journal.ts";
import { dropStrayLinks } from "./stray-links.ts";
import { changeUsage, createJobFolder, eraseCopy, eraseJobFolder, readUsage, type Usage } from "./usage.ts";

/** How long what other processes keep is taken to be unchanged. */
const USAGE_FRESH_MS = 1000;
/** Usage is saved once it has changed by this much, and not for each small file. */
const UNSAVED_BYTES = 1e6;

/** The store that the calls of one job share. */
export const storeOf = (session: Session): Promise<UndoStore> =>
  session.shared(
    "undo store",
    () => new UndoStore(session.home),
    (store) => store.close(),
  );

export class UndoStore {
  readonly bounds: Bounds;
  readonly #home: Home;
  readonly #journals = new Map<string, Journal>();
  readonly #locks = new Map<string, () => void>();
  /** The jobs whose journals were started here. */
  readonly #started = new Set<string>();
  #usage = new Map<string, Usage>();
  /** For each job whose usage has changed here, what the disk still says. */
  readonly #saved = new Map<string, Usage>();
  #totalBytes = 0;
  #usageReadAt = 0;

  /** Opening the store erases what has grown too old, and tidies up after jobs that were killed. */
  constructor(home: Home) {
    this.#home = home;
    this.bounds = boundsOf(home.config);
    this.#readUsage();
    const oldest = Date.now() - this.bounds.maxAgeMs;
    for (const usage of this.#usage.values()) if (usage.time < oldest && this.#mayErase(usage)) this.#erase(usage);
    for (const usage of this.#usage.values()) this.#tidyIfKilled(usage);
  }

  /** A job's journal. It is empty if nothing is kept for the job. */
  journal(job: string): Journal {
    const journal =
      this.#journals.get(job) ?? new Journal(job, this.#home.file("undo", job), (other) => this.journal(other));
    this.#journals.set(job, journal);
    return journal;
  }

  /** The journal of the running job, ready to be added to. */
  startJournal(job: string): Journal {
    const usage = this.#usage.get(job) ?? { job, time: Date.now(), bytes: 0 };
    createJobFolder(this.#home, usage);
    this.#usage.set(job, usage);
    const journal = this.journal(job);
    // The job is being resumed after a kill.
    if (existsSync(this.#openMark(job))) dropStrayLinks(journal, readdirSync(journal.folder));
    writeFileSync(this.#openMark(job), "");
    this.#started.add(job);
    return journal;
  }

  /**
   * The entry to reverse in order to take a change back, or nothing if the change is not in effect. That is its own
   * entry, unless it was undone and then redone: the redo's entry then has the copy.
   */
  entryInEffect(entry: Entry): Entry | undefined {
    if (entry.outcome === "failed" || entry.change.kind === "nothing") return undefined;
    const undo = entry.journal.reversalOf(entry);
    const redo = undo?.journal.reversalOf(undo);
    const wasRedone = redo && (undo?.undone || redo.reversal);
    if (wasRedone) return this.entryInEffect(redo);
    return entry.undone ? undefined : entry;
  }

  /** Keeps every other undo away from a job until the store is closed. Call it before the job's journal is read. */
  lock(job: string): void {
    if (this.#locks.has(job) || !existsSync(this.#home.file("undo", job))) return;
    const release = tryLock(this.#lockFile(job));
    if (!release) {
      throw new BehestError("validation_error", `Another job is undoing job ${job}.`, {
        suggestion: "Wait for it to end: see `behest jobs list`.",
      });
    }
    this.#locks.set(job, release);
  }

  /** Counts a copy towards the bound, erasing the oldest jobs' copies if need be. False if there is no room even so. */
  reserve(job: string, bytes: number): boolean {
    if (bytes === 0) return true;
    if (Date.now() - this.#usageReadAt > USAGE_FRESH_MS) this.#readUsage();
    const ownBytes = this.#usage.get(job)?.bytes ?? 0;
    if (ownBytes + bytes > this.bounds.maxBytes || !this.#makeRoom(bytes)) return false;
    this.#count(job, bytes);
    return true;
  }

  /** Stops counting a copy, as it is about to be given back. */
  release({ job }: Journal, kept: Kept): void {
    if (kept.copy && kept.bytes > 0) this.#count(job, -kept.bytes);
  }

  /** Erases a copy that is of no more use. */
  discard(journal: Journal, kept: Kept): void {
    this.release(journal, kept);
    if (kept.copy) eraseCopy(journal.copyPath(kept.copy));
  }

  close(): void {
    for (const journal of this.#journals.values()) journal.close();
    try {
      this.#saveUsage();
      for (const job of this.#started) rmSync(this.#openMark(job), { force: true });
    } finally {
      for (const release of this.#locks.values()) release();
    }
  }

  #lockFile(job: string): string {
    return this.#home.file("undo", job, "lock");
  }

  /** A file that is there while a job writes its journal, and stays if the job is killed. */
  #openMark(job: string): string {
    return this.#home.file("undo", job, "open");
  }

  #tidyIfKilled(usage: Usage): void {
    const { job } = usage;
    if (!existsSync(this.#openMark(job))) return;
    try {
      // The names are read first, so that none of them can come from a process that has just resumed the job.
      const names = readdirSync(this.#home.file("undo", job));
      if (!this.#mayErase(usage)) return;
      dropStrayLinks(this.journal(job), names);
      rmSync(this.#openMark(job), { force: true });
    } catch (error) {
      this.#home.notify(`Cannot tidy the copies of job ${job}: ${messageOf(error)}`);
    } finally {
      // A journal that is held here counts as in use, and would not show what is added to it later.
      this.#journals.get(job)?.close();
      this.#journals.delete(job);
    }
  }

  #saveUsage(): void {
    for (const [job, saved] of this.#saved) {
      this.#saved.delete(job);
      changeUsage(this.#home, saved, this.#usage.get(job) ?? saved);
    }
  }

  #readUsage(): void {
    this.#saveUsage();
    this.#usage = readUsage(this.#home);
    this.#totalBytes = [...this.#usage.values()].reduce((sum, { bytes }) => sum + bytes, 0);
    this.#usageReadAt = Date.now();
  }

  #count(job: string, bytes: number): void {
    const before = this.#usage.get(job);
    if (!before) return;
    const after = { job, time: bytes > 0 ? Date.now() : before.time, bytes: Math.max(0, before.bytes + bytes) };
    const saved = this.#saved.get(job) ?? before;
    this.#saved.set(job, saved);
    this.#usage.set(job, after);
    this.#totalBytes += after.bytes - before.bytes;
    if (Math.abs(after.bytes - saved.bytes) >= UNSAVED_BYTES) this.#saveUsage();
  }

  /** Erases nothing unless that makes enough room. */
  #makeRoom(bytes: number): boolean {
    const lacking = () => this.#totalBytes + bytes - this.bounds.maxBytes;
    if (lacking() <= 0) return true;
    this.#readUsage();
    const chosen: Usage[] = [];
    let stillLacking = lacking();
    for (const usage of [...this.#usage.values()].sort((a, b) => a.time - b.time)) {
      if (stillLacking <= 0) break;
      if (usage.bytes === 0 || !this.#mayErase(usage)) continue;
      chosen.push(usage);
      stillLacking -= usage.bytes;
    }
    if (stillLacking > 0) return false;
    for (const usage of chosen) this.#erase(usage);
    return true;
  }

  /** What is in use stays: the copies of a running job, and those of a job that is being undone. */
  #mayErase({ job }: Usage): boolean {
    if (this.#journals.has(job) || isLocked(this.#lockFile(job))) return false;
    const row = readJobRow(this.#home.db, job);
    const isRunning = row?.status === "running" && row.owner !== null && isLocked(this.#home.file("locks", row.owner));
    return !isRunning;
  }

  #erase(usage: Usage): void {
    try {
      eraseJobFolder(this.#home, usage);
    } catch (error) {
      // That is no reason to fail the job that happens to be tidying up.
      this.#home.notify(`Cannot erase the copies of job ${usage.job}: ${messageOf(error)}`);
    }
    this.#usage.delete(usage.job);
    this.#totalBytes -= usage.bytes;
  }
}
