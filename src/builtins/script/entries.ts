// The two trees that a script's changes are worked out from: the working folder, and the overlay's upper layer.

import { createHash } from "node:crypto";
import { type BigIntStats, chmodSync, createReadStream, lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { decodeName, osPath } from "../../home/file-names.ts";
import { type FileType, readFolder } from "../files/inspect.ts";
import { MODE_BITS } from "../files/modes.ts";
import { pace } from "../files/pace.ts";

const OWNER_READS = { file: 0o400, folder: 0o700 };

/** A file, link or folder in one of the trees. */
export interface Entry {
  /** From the root of its tree. */
  path: string;
  /** Where it is on the disk. */
  location: string;
  /** A whiteout is an overlay's mark for something that was deleted. */
  type: FileType | "whiteout";
  mode: number;
  stats: BigIntStats;
  /** A folder's entries by name, if they have been read. */
  children?: Map<string, Entry>;
}

function typeOfEntry(stats: BigIntStats): Entry["type"] {
  if (stats.isCharacterDevice() && stats.rdev === 0n) return "whiteout";
  if (stats.isSymbolicLink()) return "link";
  if (stats.isDirectory()) return "folder";
  return stats.isFile() ? "file" : "other";
}

export function entryAt(root: string, path: string): Entry | undefined {
  const location = join(root, path);
  const stats = lstatSync(osPath(location), { bigint: true, throwIfNoEntry: false });
  return stats && { path, location, type: typeOfEntry(stats), mode: Number(stats.mode) & MODE_BITS, stats };
}

/** Reads all that is under an entry. `visit` hears of each entry before that is opened. */
export async function readTree(
  root: string,
  entry: Entry,
  signal: AbortSignal,
  visit?: (entry: Entry) => void,
): Promise<Entry> {
  visit?.(entry);
  if (entry.type !== "folder") return entry;
  await pace(signal);
  entry.children = new Map();
  for (const { name } of readFolder(entry.location)) {
    const child = entryAt(root, join(entry.path, name));
    if (child) entry.children.set(name, await readTree(root, child, signal, visit));
  }
  return entry;
}

/** An entry, and all that has been read under it. A folder comes before its entries. */
export function* withDescendants(entry: Entry): Generator<Entry> {
  yield entry;
  for (const child of entry.children?.values() ?? []) yield* withDescendants(child);
}

/** Whether a script has closed this entry to its own user, who then could not copy it. */
export const isClosed = ({ type, mode }: Entry): boolean =>
  (type === "file" || type === "folder") && (mode & OWNER_READS[type]) !== OWNER_READS[type];

/** Opens an entry of the upper layer to its user. `mode` still says what the script gave it. */
export function openToOwner(entry: Entry): void {
  const { type, mode, location } = entry;
  if (isClosed(entry)) chmodSync(osPath(location), mode | OWNER_READS[type as keyof typeof OWNER_READS]);
}

export const linkTargetOf = ({ location }: Entry): string => decodeName(readlinkSync(osPath(location), "buffer"));

/** A hash of a file's content. A file that this user cannot read is like no other. */
export async function contentHash({ location }: Entry, signal: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  try {
    for await (const chunk of createReadStream(osPath(location), { signal })) hash.update(chunk);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EACCES") return location;
    throw error;
  }
  return hash.digest("hex");
}
