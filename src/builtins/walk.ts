import { execFile } from "node:child_process";
import type { Dirent, Stats } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import picomatch from "picomatch";
import { messageOf } from "../core/errors.ts";
import { findProgram } from "../home/programs.ts";
import type { CallWith } from "./builtin.ts";

export interface WalkEntry {
  /** Absolute. */
  path: string;
  /** From the root of the walk. */
  inner: string;
  type: "file" | "folder" | "link" | "other";
}

export const typeOf = (entry: Dirent | Stats): WalkEntry["type"] =>
  entry.isFile() ? "file" : entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "other";

/** What git ignores under a folder. Outside a repository, and inside a folder that is itself ignored, nothing is. */
async function ignoredIn({ session, signal }: CallWith, folder: string): Promise<Set<string>> {
  const git = findProgram("git", session.home.inherited);
  if (!git) return new Set();
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
  const options = { cwd: folder, env: session.environment({}), signal, maxBuffer: Number.POSITIVE_INFINITY };
  const { stdout } = await promisify(execFile)(git, [...args, "--directory"], options).catch(() => ({ stdout: "" }));
  const names = stdout.split("\0");
  return new Set(names.includes("./") ? [] : names.map((name) => name.replace(/\/$/, "")));
}

export interface WalkOptions {
  /** Also .git and what git ignores. */
  ignored?: boolean;
  /** Only filters what the walk meets, so no pattern can lead outside the root. */
  glob?: string;
  /** Fails on a folder that cannot be read, where the default is to say so in the log. */
  whole?: boolean;
}

/** Everything under a folder in name order, or a file alone. Links are reported and never followed. */
export async function* walk(call: CallWith, root: string, options: WalkOptions = {}): AsyncGenerator<WalkEntry> {
  const { glob, ignored, whole } = options;
  const basenameOnly = !glob?.includes("/");
  const matches = glob ? picomatch(glob, { dot: true, nocase: true, basename: basenameOnly }) : () => true;
  const stats = await stat(root);
  if (!stats.isDirectory()) {
    if (matches(basename(root))) yield { path: root, inner: basename(root), type: typeOf(stats) };
    return;
  }

  async function* enter(folder: string, prefix: string, skipped: Set<string>, from: number): AsyncGenerator<WalkEntry> {
    call.signal.throwIfAborted();
    const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
      if (whole || folder === root) throw error;
      call.log("notice", `Skipped a folder: ${messageOf(error)}`);
      return [];
    });
    // Each repository met on the way has its own rules.
    if (!ignored && (folder === root || entries.some(({ name }) => name === ".git"))) {
      [skipped, from] = [await ignoredIn(call, folder), prefix.length];
    }
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const found = { path: join(folder, entry.name), inner: prefix + entry.name, type: typeOf(entry) };
      if (!ignored && (entry.name === ".git" || skipped.has(found.inner.slice(from)))) continue;
      if (found.type === "folder" && !call.session.guard.allows(found.path)) continue;
      if (matches(found.inner)) yield found;
      if (found.type === "folder") yield* enter(found.path, `${found.inner}/`, skipped, from);
    }
  }
  yield* enter(root, "", new Set(), 0);
}
