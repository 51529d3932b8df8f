// Records for undo what git does to working files. Each file that it may touch is kept and written down as deleted
// before git starts, so a crash loses nothing. What is there afterwards is written down as added.
import { dirname, join } from "node:path";
import { CallFailure } from "../../../core/call-failure.ts";
import type { CallWith } from "../../builtin.ts";
import { pace } from "../../files/pace.ts";
import type { Kept } from "../../undo/journal.ts";
import { type Recorder, recorderOf } from "../../undo/recorder.ts";
import { EMPTY_FOLDER, fingerprintOf } from "../../undo/tree.ts";
import type { WrittenFile } from "../undo/change.ts";
import { endOfFolders, filesInTheWayOf } from "./in-the-way.ts";

interface Files {
  root: string;
  /** From the root. */
  paths: string[];
  /** It is given each file that has changed, with how it was left. */
  written: WrittenFile[];
}

/** It differs once a file is replaced or rewritten, and is empty if there is no file or link at the path. */
function stateOf(root: string, wanted: string): string {
  const { path, stats } = endOfFolders(root, wanted);
  const isFile = path === wanted && stats && !stats.isDirectory();
  return isFile ? `${stats.ino} ${stats.mode} ${stats.size} ${stats.mtimeMs}` : "";
}

function isFolder(root: string, folder: string): boolean {
  return endOfFolders(root, folder).stats?.isDirectory() ?? false;
}

/** The folders on the way to these paths that do not exist yet, each before those in it. */
function missingFolders(root: string, paths: string[]): string[] {
  const folders = new Set<string>();
  for (const path of paths)
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) folders.add(folder);
  return [...folders].filter((folder) => !isFolder(root, folder)).sort();
}

/** `run` must not throw. It gives its result, and the absolute paths of the files that have changed. */
export async function keepingFiles<Result>(
  call: CallWith,
  { root, paths, written }: Files,
  run: () => Promise<Result>,
) {
  const recorder = await recorderOf(call);
  const present = filesInTheWayOf(root, paths);
  const before = new Map([...present, ...paths].map((path) => [path, stateOf(root, path)]));
  const newFolders = missingFolders(root, paths);
  const hasChanged = (path: string) => stateOf(root, path) !== before.get(path);

  const copies = new Map<string, Kept>();
  if (recorder) for (const path of present) copies.set(path, await keep(call, recorder, root, path));
  const result = await (recorder ? whileRecorded(recorder, root, copies, hasChanged, run) : run());

  const changed = [...before.keys()].filter(hasChanged).sort();
  if (recorder) {
    for (const folder of newFolders.filter((path) => isFolder(root, path))) {
      recorder.note({ kind: "added", path: join(root, folder), after: EMPTY_FOLDER });
    }
    for (const path of changed) {
      const after = fingerprintAt(root, path);
      written.push([path, after]);
      if (after) recorder.note({ kind: "added", path: join(root, path), after });
    }
  }
  return { result, changed: changed.map((path) => join(root, path)) };
}

/** Writes each kept file down as deleted, runs git, and strikes out those that git has left alone. */
async function whileRecorded<Result>(
  recorder: Recorder,
  root: string,
  copies: Map<string, Kept>,
  hasChanged: (path: string) => boolean,
  run: () => Promise<Result>,
): Promise<Result> {
  let recorded = 0;
  // It starts in a later turn, by when every record has been written or has failed.
  const running = Promise.resolve().then(() => {
    if (recorded === copies.size) return run();
    throw new CallFailure("Nothing was changed, since the record for undo could not be written.");
  });
  const records = [...copies].map(([path, kept]) =>
    recorder.record({ kind: "deleted", path: join(root, path), kept }, async () => {
      recorded++;
      await running;
      if (!hasChanged(path)) throw new Error("git left it alone");
    }),
  );
  await Promise.allSettled([running, ...records]);
  return running;
}

/** It is empty if there is no file or link at the path. */
export const fingerprintAt = (root: string, path: string): string =>
  stateOf(root, path) && fingerprintOf(join(root, path));

async function keep({ signal }: CallWith, recorder: Recorder, root: string, path: string): Promise<Kept> {
  await pace(signal);
  const kept = await recorder.reserveFor(join(root, path));
  // git never writes into a file. It takes the name away and makes a new one, so a hard link keeps the old.
  await recorder.keepCopy(join(root, path), kept, { byLink: endOfFolders(root, path).stats?.isFile() ?? false });
  return kept;
}
