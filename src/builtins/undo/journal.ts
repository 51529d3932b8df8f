// What takes a job's changes back. Start here, with the record of them.
//
//   store.ts, bounds.ts    where records and copies are kept, and how much of them
//   recorder.ts            how a call writes a change down; ../files/recorded.ts has the changes themselves
//   tree.ts, judge.ts      whether later work is in the way; rehearsal.ts asks that of a whole undo before it starts
//   restore.ts, index.ts   the built-ins that a reverse plan calls; engine/reverse-plan.ts makes that plan
//
// A journal is a file of JSON lines that only grows. A change is written down before it is made, and its outcome
// afterwards. So after a crash, a change without an outcome may or may not have happened, and the files say which.
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Value } from "../../core/value.ts";

/**
 * What a change displaced: the name and size of its copy, or why there is none. A copy that is the very file, renamed
 * or linked, can still change through another hard link or a program that has it open. It has a `stamp`, from tree.ts.
 */
export type Kept =
  { copy: string; bytes: number; stamp?: string; lost?: undefined } | { lost: string; copy?: undefined };

/**
 * Paths are absolute, with the links among their folders followed. `after` is a fingerprint, from tree.ts.
 * `inode` is given for a file with hard links, whose other names changed with it.
 */
export type PathChange =
  // `original`: for a hard link, the file's other name.
  | { kind: "added"; path: string; after: string; original?: string }
  // Only an undo takes a hard link away like this. It keeps no copy, as that would be one more name of the file.
  | { kind: "unlinked"; path: string; original: string; after: string }
  | { kind: "deleted"; path: string; kept: Kept }
  // `spare`: if the file is rewritten in place, where its whole new content lies meanwhile.
  | { kind: "replaced"; path: string; kept: Kept; after: string; spare?: string; inode?: string }
  | { kind: "moved"; path: string; to: string; after: string }
  | { kind: "mode"; path: string; before: number; mode: number }
  // `size` and `mtime` are the file's before. The hashes are of all the added bytes, and of the first few.
  | {
      kind: "appended";
      path: string;
      size: number;
      mtime: number;
      length: number;
      hash: string;
      head: string;
      inode?: string;
    }
  // Only an undo truncates. `size` is what it left, and the copy is what it cut off.
  | { kind: "truncated"; path: string; size: number; mtime: number; kept: Kept };

export type Change =
  | PathChange
  | { kind: "git"; change: Value; description: string }
  | { kind: "irreversible"; reason: string }
  | { kind: "nothing" };

/** An entry, by its job and number. */
type EntryId = [job: string, number: number];

/** What is learnt about a change after it was written down. */
interface Progress {
  outcome?: "made" | "failed";
  /** The change that an undo made, or set out to make, to take this one back. */
  reversal?: EntryId;
  undone?: true;
}

export interface Entry<C extends Change = Change> extends Progress {
  journal: Journal;
  /** From 1, in the order in which the job made its changes. */
  number: number;
  step: string;
  change: C;
}

export const isPathEntry = (entry: Entry): entry is Entry<PathChange> => "path" in entry.change;

export function pathsOf(change: PathChange): string[] {
  if (change.kind === "unlinked") return [change.path, change.original];
  return change.kind === "moved" ? [change.path, change.to] : [change.path];
}

/** Whether a crash may have stopped the change, or its undoing, half way. */
export const wasInterrupted = ({ outcome, reversal }: Entry): boolean => !outcome || reversal !== undefined;

export class Journal {
  readonly #entries = new Map<number, Entry>();
  readonly #file: string;
  #lastNumber = 0;
  #descriptor: number | undefined;

  /** Reads the journal that the folder holds, if any. */
  constructor(
    readonly job: string,
    readonly folder: string,
    /** Gives the journals of other jobs. */
    readonly journalOf: (job: string) => Journal,
  ) {
    this.#file = join(folder, "journal");
    const lines = existsSync(this.#file) ? readFileSync(this.#file, "utf8").split("\n") : [];
    for (const line of lines) this.#takeLine(line);
  }

  /** Oldest first. */
  get entries(): Entry[] {
    return [...this.#entries.values()];
  }

  get(number: number): Entry | undefined {
    return this.#entries.get(number);
  }

  /** The change that set out to take this one back, unless it failed or its journal is gone. */
  reversalOf({ reversal }: Entry): Entry | undefined {
    const entry = reversal && this.journalOf(reversal[0]).get(reversal[1]);
    return entry?.outcome === "failed" ? undefined : entry;
  }

  copyPath(name: string): string {
    return join(this.folder, name);
  }

  add(step: string, change: Change, progress: Progress = {}): Entry {
    const line = { number: this.#lastNumber + 1, step, change, ...progress };
    this.#write(line);
    return this.#addEntry(line);
  }

  update(entry: Entry, progress: Progress): void {
    this.#write({ number: entry.number, ...progress });
    Object.assign(entry, progress);
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #addEntry(line: Omit<Entry, "journal">): Entry {
    const entry = { ...line, journal: this };
    this.#entries.set(entry.number, entry);
    this.#lastNumber = entry.number;
    return entry;
  }

  #takeLine(text: string): void {
    let line: Omit<Entry, "journal">;
    try {
      line = JSON.parse(text);
    } catch {
      // The disk was full, or the process died, while it wrote this line. What the line announced was never begun.
      return;
    }
    if (line.change) this.#addEntry(line);
    else Object.assign(this.#entries.get(line.number) ?? {}, line);
  }

  #write(line: object): void {
    this.#descriptor ??= openSync(this.#file, "a", 0o600);
    // The line break comes first, so that a line which was cut short cannot spoil the next.
    writeFileSync(this.#descriptor, `\n${JSON.stringify(line)}`);
  }
}
