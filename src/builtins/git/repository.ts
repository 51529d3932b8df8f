import { existsSync } from "node:fs";
import { posix } from "node:path";
import { BehestError } from "../../core/errors.ts";
import { decodeName, osPath } from "../../home/file-names.ts";
import { expandTilde, realPath } from "../../home/paths.ts";
import { protectTilde } from "../files/inspect.ts";
import { type GitCaller, readGit } from "./run.ts";

export interface Repository {
  /** The absolute path of its working tree, or of the working folder if the repository is bare. */
  root: string;
  /** Turns a path from the root, as git prints it, into the path that a step gives. */
  outputPath(path: string): string;
}

/** Like every other step, git's give paths from the working folder, so that one step's output suits the next. */
export async function findRepository(call: GitCaller, fromRoot = false): Promise<Repository> {
  const printed = await readGit(call, ["rev-parse", "--show-prefix"]);
  const prefix = decodeName(printed).replace(/\n$/, "");
  const root = `${call.session.cwd}/${posix.relative(`/${prefix}`, "/")}`;
  const outputPath = (path: string) => protectTilde(posix.relative(`/${prefix}`, `/${path}`) || ".");
  return { root, outputPath: fromRoot ? (path) => path : outputPath };
}

/** The records of an output that git separated with zero bytes. */
export const recordsOf = (output: Buffer): string[] => decodeName(output).split("\0").filter(Boolean);

/** An input that git reads with `-z`. */
export const toRecords = (records: string[]): Buffer =>
  Buffer.from(osPath(records.map((record) => `${record}\0`).join("")));

const NAMES_SHOWN = 5;

/** The first few of these paths, for a message. */
export function listPaths(paths: string[]): string {
  const more = paths.length > NAMES_SHOWN ? ` and ${paths.length - NAMES_SHOWN} more` : "";
  return paths.slice(0, NAMES_SHOWN).join(", ") + more;
}

/** The path in a record of `git ls-files --stage`. */
export const pathOfEntry = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);

/** The roots of the submodules that are checked out in a working tree, at any depth. */
export async function submodulesOf(call: GitCaller, root: string, seen = new Set([realPath(root)])): Promise<string[]> {
  const index = await readGit(call, ["ls-files", "-z", "--stage"], { cwd: root });
  // A submodule is an entry of the index with this mode.
  if (!index.includes("160000 ")) return [];
  const entries = recordsOf(index).filter((entry) => entry.startsWith("160000 "));
  const folders = entries.map((entry) => `${root}/${pathOfEntry(entry)}`);
  const found: string[] = [];
  for (const folder of folders.filter((path) => existsSync(osPath(`${path}/.git`)))) {
    // A link or a broken submodule can lead back to a folder that has been listed.
    if (seen.has(realPath(folder))) continue;
    seen.add(realPath(folder));
    found.push(folder, ...(await submodulesOf(call, folder, seen)));
  }
  return found;
}

/** The arguments that end a command and limit it to one path, if there is one. */
export const pathArguments = (path: string | undefined): string[] => (path ? ["--", expandTilde(path)] : ["--"]);

export function checkRevision(revision: string): string {
  if (!revision.startsWith("-")) return revision;
  throw new BehestError("validation_error", `git would read the revision ${JSON.stringify(revision)} as an option.`, {
    suggestion: "Give a revision with no leading dash.",
  });
}
