import { accessSync, constants, linkSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { messageOf } from "../../core/errors.ts";
import { osPath } from "../../home/file-names.ts";
import { isInside, realPath } from "../../home/paths.ts";
import { newId } from "../../store/ids.ts";
import { readJobRow } from "../../store/jobs.ts";
import type { CallWith } from "../builtin.ts";
import { copyTree } from "../files/copy-tree.ts";
import { readFolder } from "../files/inspect.ts";
import { pace } from "../files/pace.ts";
import type { Change, Entry, Journal, Kept } from "./journal.ts";
import { storeOf, type UndoStore } from "./store.ts";
import { stampOf } from "./tree.ts";

/** What the calls of one job record to. */
interface Destination {
  store: UndoStore;
  journal: Journal;
  /** The store's folder, with links followed. */
  realFolder: string;
}

/** A call's recorder. Nothing if keeping is switched off, or if the job does not run on the local engine. */
export async function recorderOf(call: CallWith): Promise<Recorder | undefined> {
  const { session, job } = call;
  if (!job) return undefined;
  const destination = await session.shared("undo journal", async (): Promise<Destination | undefined> => {
    const { home } = session;
    const store = await storeOf(session);
    if (!store.bounds.keep || readJobRow(home.db, job.id)?.engine !== "local") return undefined;
    return { store, journal: store.startJournal(job.id), realFolder: realPath(home.file("undo")) };
  });
  return destination && new Recorder(call, job.step, destination);
}

/** False if the store is on another disk, or on one without hard links. */
function tryLink(path: string, copy: string): boolean {
  try {
    linkSync(osPath(path), copy);
    return true;
  } catch {
    return false;
  }
}

/** Writes down the changes of one call, and keeps what they displace. */
export class Recorder {
  readonly #call: CallWith;
  readonly #step: string;
  readonly #destination: Destination;
  /** The entry that the recorded change takes back, if it is part of an undo. */
  readonly reverses: Entry | undefined;

  constructor(call: CallWith, step: string, destination: Destination, reverses?: Entry) {
    this.#call = call;
    this.#step = step;
    this.#destination = destination;
    this.reverses = reverses;
  }

  /** A recorder for the one change that takes this entry back. */
  reversing(entry: Entry): Recorder {
    return new Recorder(this.#call, this.#step, this.#destination, entry);
  }

  /** Writes down a change that is already made. */
  note(change: Change): void {
    this.#add(change, "made");
  }

  /** Writes down a change, has `make` make it, and writes down how that went. `make` is started at once. */
  async record(change: Change, make: () => unknown): Promise<void> {
    const { store, journal } = this.#destination;
    const entry = this.#add(change);
    try {
      await make();
    } catch (error) {
      const kept = "kept" in change ? change.kept : undefined;
      const mayBePartlyMade = (error instanceof CallFailure && error.outcomeUnknown) || kept?.lost !== undefined;
      if (mayBePartlyMade) throw error;
      journal.update(entry, { outcome: "failed" });
      if (kept) store.discard(journal, kept);
      throw error;
    }
    journal.update(entry, { outcome: "made" });
  }

  /** Sets room aside for a copy of this many bytes, or says that there will be none. */
  reserve(bytes: number): Kept {
    const { store, journal } = this.#destination;
    return store.reserve(journal.job, bytes) ? { copy: newId(), bytes } : this.#notKept(store.bounds.tooLarge);
  }

  /** Sets room aside for all that is at a path. */
  async reserveFor(path: string): Promise<Kept> {
    const { realFolder } = this.#destination;
    if (isInside(path, realFolder) || isInside(realFolder, path)) return this.#notKept("the copies are kept there");
    return this.reserve(await this.#sizeOf(path));
  }

  copyPath(name: string): string {
    return this.#destination.journal.copyPath(name);
  }

  /** Whether a rename can take a path into the store. */
  isOnSameDisk(path: string): boolean {
    return lstatSync(osPath(path)).dev === lstatSync(this.#destination.journal.folder).dev;
  }

  /**
   * Keeps what is at a path, and leaves it there. A hard link is enough for a file that is about to lose that name,
   * and gives `kept` its stamp. Any other copy is a clone where the disk can make one.
   */
  async keepCopy(path: string, kept: Kept, { byLink }: { byLink: boolean }): Promise<void> {
    if (!kept.copy) return;
    const copy = this.copyPath(kept.copy);
    const { signal } = this.#call;
    try {
      if (byLink && tryLink(path, copy)) kept.stamp = stampOf(copy);
      else await copyTree(path, copy, { preserve: true, onlyData: true, signal });
    } catch (error) {
      this.#destination.store.discard(this.#destination.journal, kept);
      signal.throwIfAborted();
      throw new CallFailure(`${path} was left as it is, since no copy could be kept for undo: ${messageOf(error)}`, {
        suggestion: "To change it without a copy, set `undo.keep` to false in config.yaml.",
      });
    }
  }

  #add(change: Change, outcome?: "made"): Entry {
    const { journal } = this.#destination;
    const entry = journal.add(this.#step, change, { outcome });
    this.reverses?.journal.update(this.reverses, { reversal: [journal.job, entry.number] });
    return entry;
  }

  #notKept(reason: string): Kept {
    this.#call.log("notice", `A change cannot be undone, as ${reason}.`);
    return { lost: reason };
  }

  async #sizeOf(path: string): Promise<number> {
    const stats = lstatSync(osPath(path));
    if (!stats.isDirectory()) return stats.isFile() ? stats.size : 0;
    await pace(this.#call.signal);
    const entries = readFolder(path);
    // A rename would take away a folder whose files this user may not delete. An undo only removes its job's own.
    if (entries.length > 0 && !this.reverses) accessSync(osPath(path), constants.W_OK);
    let bytes = 0;
    for (const { name } of entries) bytes += await this.#sizeOf(join(path, name));
    return bytes;
  }
}
