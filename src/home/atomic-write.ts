import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** A hidden, unused name beside the target. */
export function draftPathFor(target: string): string {
  // This avoids node:crypto, which the launcher would otherwise load for every command.
  const unique = `${process.pid}.${Math.random().toString(36).slice(2)}`;
  return join(dirname(target), `.${basename(target).slice(0, 40)}.${unique}.tmp`);
}

/**
 * A file or folder that is built under a temporary name beside its target, and then renamed. A reader sees the old
 * content or the new, and never a part.
 */
export class FileDraft {
  readonly path: string;

  constructor(readonly target: string) {
    this.path = draftPathFor(target);
  }

  /** Renames the draft to its target. Give another target if the name depends on the content. */
  commit(target = this.target): void {
    renameSync(this.path, target);
  }

  /** Removes the draft. After `commit`, this does nothing. */
  discard(): void {
    rmSync(this.path, { force: true, recursive: true });
  }
}

/** Writes a file that only its owner can read. With `flush`, it is on the disk before it gets its name. */
export function writeAtomically(file: string, content: string | Uint8Array, { flush = false } = {}): void {
  const draft = new FileDraft(file);
  try {
    writeFileSync(draft.path, content, { flag: "wx", mode: 0o600, flush });
    draft.commit();
  } catch (error) {
    draft.discard();
    throw error;
  }
}

/** Has `work` build and commit a draft, and cleans up if it does not get that far. */
export async function withDraft(target: string, work: (draft: FileDraft) => Promise<void>): Promise<void> {
  mkdirSync(dirname(target), { recursive: true });
  const draft = new FileDraft(target);
  try {
    await work(draft);
  } finally {
    draft.discard();
  }
}
