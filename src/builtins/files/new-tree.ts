// Adds many files to a folder at once, as unpacking an archive does. They are all built in one draft first, so that
// a damaged archive or a name that is taken leaves the folder as it was.
import {
  chmodSync,
  closeSync,
  linkSync,
  lutimesSync,
  mkdirSync,
  openSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import type { CallWith } from "../builtin.ts";
import { recorderOf } from "../undo/recorder.ts";
import { withRecordedDraft } from "./drafts.ts";
import { type FileType, lstatIfThere, typeOf } from "./inspect.ts";
import { pace } from "./pace.ts";
import { addFolders, addFrom, remove } from "./recorded.ts";
import { alreadyThere } from "./refusals.ts";
import { inTurn } from "./turns.ts";

/**
 * `inner` is a path from the folder that is added to. An entry comes after each folder on its way, and a hard link
 * after its `target`, which is such a path too. If a name comes twice, it has one type, and the later entry counts.
 */
export type NewEntry = { inner: string; mode: number; modified?: Date } & (
  | { type: "folder" }
  | { type: "file"; content: AsyncIterable<Buffer> }
  | { type: "link" | "hard link"; target: string }
);

/** The name of the folder itself among its entries. */
export const TOP = ".";

export interface Merge {
  folder: string;
  /** Whether each new entry is a folder, in the order in which they came. */
  isFolderByName: Map<string, boolean>;
  typeAt(path: string): FileType | undefined;
  overwrite?: boolean;
}

/** The entries that are put in place, each with all that it holds. A folder that is there already is added to. */
export function planMerge({
  folder,
  isFolderByName,
  typeAt,
  overwrite,
}: Merge): { inner: string; replaces: boolean }[] {
  const mergedFolders = new Set<string>();
  const placed = [];
  for (const [inner, isFolder] of isFolderByName) {
    if (inner !== TOP && !mergedFolders.has(dirname(inner))) continue;
    const path = join(folder, inner);
    const existing = typeAt(path);
    if (existing && isFolder !== (existing === "folder")) {
      throw new CallFailure(`${path} is a ${existing}, where a ${isFolder ? "folder" : "file"} is to go.`, {
        suggestion: "Choose another folder as `to`, or move that aside.",
      });
    }
    if (existing && !isFolder && !overwrite) throw alreadyThere(path);
    if (existing && isFolder) mergedFolders.add(inner);
    else placed.push({ inner, replaces: existing !== undefined });
  }
  return placed;
}

function realTypeAt(path: string): FileType | undefined {
  const stats = lstatIfThere(path);
  return stats && typeOf(stats);
}

/** `folder` has its links followed, and need not exist. With `overwrite`, files and links in the way are replaced. */
export async function addTree(
  call: CallWith<{ overwrite?: boolean }>,
  folder: string,
  entries: AsyncIterable<NewEntry>,
): Promise<void> {
  const recorder = await recorderOf(call);
  await addFolders(recorder, dirname(folder));
  // The draft must be on the folder's own disk.
  const neighbour = realTypeAt(folder) === "folder" ? join(folder, "unpacked") : folder;
  await withRecordedDraft(call, neighbour, async (draft) => {
    const isFolderByName = await build(call, draft, entries);
    const placed = planMerge({ folder, isFolderByName, typeAt: realTypeAt, overwrite: call.args.overwrite });
    if (placed.length === 0) recorder?.note({ kind: "nothing" });
    const paths = placed.map(({ inner }) => join(folder, inner));
    await inTurn(call, paths, async () => {
      for (const { inner, replaces } of placed) {
        await pace(call.signal);
        if (replaces) await remove(call, recorder, join(folder, inner));
        await addFrom(call, recorder, join(draft, inner), join(folder, inner));
      }
    });
  });
}

async function build({ signal }: CallWith, draft: string, entries: AsyncIterable<NewEntry>) {
  const built = new Map<string, NewEntry>([[TOP, { inner: TOP, type: "folder", mode: 0 }]]);
  mkdirSync(osPath(draft));
  for await (const entry of entries) {
    await pace(signal);
    const path = osPath(join(draft, entry.inner));
    const isRepeated = built.has(entry.inner);
    if (isRepeated && entry.type !== "folder") rmSync(path, { force: true });
    if (entry.type === "folder" && !isRepeated) mkdirSync(path, { recursive: true, mode: 0o700 });
    if (entry.type === "hard link") linkSync(osPath(join(draft, entry.target)), path);
    if (entry.type === "file") await writeNewFile(path, entry.content, entry.mode);
    if (entry.type === "file" && entry.modified) lutimesSync(path, new Date(), entry.modified);
    built.set(entry.inner, entry);
  }

  // Links come last, so that nothing is ever written through one, even on a disk that ignores letter case.
  const last = [...built.values()].filter(({ inner, type }) => inner !== TOP && (type === "link" || type === "folder"));
  for (const entry of last)
    if (entry.type === "link") symlinkSync(osPath(entry.target), osPath(join(draft, entry.inner)));
  for (const { inner, type, mode, modified } of last) {
    const path = osPath(join(draft, inner));
    if (type === "folder") chmodSync(path, mode);
    if (modified) lutimesSync(path, new Date(), modified);
  }
  return new Map([...built].map(([inner, { type }]) => [inner, type === "folder"]));
}

async function writeNewFile(path: string | Buffer, content: AsyncIterable<Buffer>, mode: number): Promise<void> {
  const file = openSync(path, "wx", mode);
  try {
    for await (const chunk of content) writeFileSync(file, chunk);
  } finally {
    closeSync(file);
  }
}
