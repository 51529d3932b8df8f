// What a waiting job shows of the calls that it is about to make. Everything here is masked before it is stored.

import type { Effect } from "./effect.ts";

/** What a call will do to one file, or to one folder as a whole. */
export interface FileChange {
  /** From the job's folder, if it is inside. */
  path: string;
  change: "added" | "modified" | "deleted" | "moved";
  /** Where it is moved to. */
  to?: string;
  /** Its size afterwards, or before if it is deleted. A folder's is that of all its files. */
  bytes?: number;
  /** How many files it holds, if it is a folder. */
  files?: number;
  /** Its mode before and afterwards, in octal, if that is all that changes. A folder then counts no `files`. */
  mode?: { from: string; to: string };
  /** What it points to, if it is a new link. */
  link?: string;
  /** A unified diff, for text. A credential file gets none. */
  diff?: string;
}

/** What can be told of a call's outcome without making it. */
export interface CallForecast {
  /** Present where the files are known. It is empty if the call would change none. */
  changes?: FileChange[];
  /** The files whose changes a git call would stage or commit. It changes none of them. */
  includes?: FileChange[];
  /** The commits that a push would send, newest first, each as its short hash and its subject. */
  commits?: string[];
  /** What it does in plain words, if its capability has a `summary` or the forecast can say more. */
  summary?: string;
  /** Why what is shown may not be what happens, or why its files or commits are not listed, in whole sentences. */
  uncertain?: string;
  /** Why the call would fail, such as a target that already exists. */
  problem?: string;
  /** Why `undo` will not be able to take the call back, such as a size past the bound on kept copies. */
  irreversible?: string;
}

/** A call whose arguments are known, and that waits to be made. */
export interface PendingCall extends CallForecast {
  /** The step's path, such as `remove[0]`. */
  step: string;
  use: string;
  effect: Effect;
  /** The resolved command line, or the method, URL and body. */
  action: string;
  /** What approving it allows that its effect does not tell, such as reading a credential file. */
  asks?: string[];
}

/**
 * Which reads a preview runs before anyone has approved the job: all that need no approval, or only those of them that
 * are bundled and stay inside the working folder.
 */
export type PreviewMode = "all_reads" | "local_reads";
