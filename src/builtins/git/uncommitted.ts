// `git add .` takes in whatever it finds when it runs. So a preview notes the uncommitted changes that its git calls
// would take in, and approval is refused if they are no longer the same.
import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Session } from "../../drivers/session.ts";
import { osPath } from "../../home/file-names.ts";
import { blockFilters } from "./filters.ts";
import { recordsOf } from "./repository.ts";
import { callerFor, type GitCaller, readGit } from "./run.ts";
import type { Location } from "./undo/change.ts";
import { linesOf, readHead } from "./undo/state.ts";

/** Which uncommitted changes a job's calls take in. */
export type Intake = {
  /** All those at or under these paths from the root. */
  paths: string[];
  /** Those of the tracked files at or under these paths. */
  trackedUnder?: string[];
  /** Those of every tracked file. */
  tracked: boolean;
  /** Those that are staged, by a commit. */
  staged: boolean;
};

/** Plain JSON, with none of the files' content. */
export type GitSnapshot = { root: string; intake: Intake; states: [path: string, state: string][] };

export type Uncommitted = Awaited<ReturnType<typeof readUncommitted>>;

/** In `git status --porcelain=v2`, how many fields stand before the path, for each kind of row. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

/** `a/b`, `a` and `.` for the path `a/b`. */
export const pathAndFolders = (path: string): string[] =>
  path === "." ? [path] : [path, ...pathAndFolders(dirname(path))];

/** A row's `code` is git's two letters: the index against HEAD, and the disk against the index. A dot is no change. */
export async function readUncommitted(call: GitCaller, location: Pick<Location, "root">) {
  const filters = await blockFilters(call, location);
  const options = ["--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];
  const [output, head] = await Promise.all([
    readGit(call, [...filters.settings, "status", ...options], { cwd: location.root }),
    readHead(call, location),
  ]);
  const rows = recordsOf(output).flatMap((record) => {
    const words = record.split(" ");
    const count = FIELDS_BEFORE_PATH[words[0] ?? ""];
    if (!count) return [];
    // A repository inside this one is listed as a folder.
    const path = words.slice(count).join(" ").replace(/\/$/, "");
    const code = count === 1 ? "??" : (words[1] ?? "");
    const [, , , headMode, mode, diskMode, headObject, object] = count === 1 ? [] : words;
    return {
      path,
      code,
      headMode,
      diskMode,
      headObject,
      inIndex: `${mode} ${object}`,
      onDisk: stateOnDisk(join(location.root, path)),
    };
  });
  return { head, rows, filterSettings: filters.settings };
}

/** The files that have a staged change, while the disk has them just as HEAD does. git's status does not tell. */
export async function restoredOnDisk(call: GitCaller, { root }: Location, { rows, filterSettings }: Uncommitted) {
  const untracked = new Set(rows.filter(({ code }) => code === "??").map(({ path }) => path));
  const candidates = rows.filter(({ path, code, headMode, diskMode }) => {
    const isChangedTwice = code === "MM" ? headMode === diskMode : code === "D." && untracked.has(path);
    // git reads these paths a line at a time, and would follow a link.
    return isChangedTwice && !/^"|[\r\n]/.test(path) && lstatSync(osPath(join(root, path))).isFile();
  });
  if (candidates.length === 0) return new Set<string>();
  const input = Buffer.from(osPath(candidates.map(({ path }) => `${path}\n`).join("")));
  const objects = linesOf(
    await readGit(call, [...filterSettings, "hash-object", "--stdin-paths"], { cwd: root, input }),
  );
  return new Set(candidates.filter(({ headObject }, index) => objects[index] === headObject).map(({ path }) => path));
}

function stateOnDisk(file: string): string {
  try {
    const stats = lstatSync(osPath(file));
    return stats.isDirectory()
      ? "folder"
      : `${stats.ino} ${stats.mode} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  } catch {
    return "missing";
  }
}

export function snapshotOf({ root }: Pick<Location, "root">, { head, rows }: Uncommitted, intake: Intake): GitSnapshot {
  const [added, discarded] = [new Set(intake.paths), new Set(intake.trackedUnder)];
  const states = new Map<string, string>();
  // A commit must go onto the branch that was checked out at the preview.
  if (intake.staged) states.set(".git/HEAD", `${head.branch} ${head.commit}`);
  for (const { path, code, inIndex, onDisk } of rows) {
    const isTracked = code !== "??";
    const isUnder = (holders: Set<string>) => pathAndFolders(path).some((holder) => holders.has(holder));
    const isTakenFromDisk = isUnder(added) || (isTracked && (intake.tracked || isUnder(discarded)));
    if (isTakenFromDisk) states.set(path, onDisk);
    else if (intake.staged && isTracked && !code.startsWith(".")) states.set(path, inIndex);
  }
  return { root, intake, states: [...states] };
}

/** The absolute paths that the job's git calls would no longer take in as the preview showed. */
export async function gitChangedSince(session: Session, snapshot: GitSnapshot): Promise<string[]> {
  const { root, intake } = snapshot;
  const uncommitted = await readUncommitted(callerFor(session, "git.status"), snapshot).catch(() => undefined);
  if (!uncommitted) return [join(root, ".git")];
  const [before, now] = [new Map(snapshot.states), new Map(snapshotOf(snapshot, uncommitted, intake).states)];
  const paths = new Set([...before.keys(), ...now.keys()]);
  return [...paths].filter((path) => before.get(path) !== now.get(path)).map((path) => join(root, path));
}
