import { stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { displayPath, lstatIfThere, readFolder, typeOf } from "../files/inspect.ts";
import { showMode } from "../files/modes.ts";
import { type WalkEntry, walk } from "../files/walk.ts";
import type { BuiltinTypes } from "../types.generated.ts";
import { FolderSizes } from "./folder-sizes.ts";
import { ownersOf } from "./owners.ts";

type FileEntry = BuiltinTypes["fs.info"]["output"] & { size: number };

/** Gives nothing for a file that has gone since its folder was read. */
function describe(call: CallWith, path: string, stats = lstatIfThere(path)): FileEntry | undefined {
  if (!stats) return undefined;
  return {
    path: displayPath(call, path),
    name: basename(path),
    type: typeOf(stats),
    size: stats.isDirectory() ? 0 : stats.size,
    modified: stats.mtime.toISOString(),
    mode: showMode(stats.mode),
    ...ownersOf(stats),
  };
}

export async function list(call: BuiltinCall<"fs.list">): Promise<FileEntry[]> {
  const { path, type, hidden } = call.args;
  const folder = call.session.guard.path(path);
  return readFolder(folder)
    .filter((entry) => hidden || !entry.name.startsWith("."))
    .filter((entry) => !type || entry.type === type)
    .flatMap((entry) => describe(call, join(folder, entry.name)) ?? []);
}

/** Milliseconds for an ISO date or time, or for such as "2 days ago". A date alone means its local midnight. */
async function parseMoment(text: string): Promise<number> {
  const isDateAlone = /^\d{4}-\d\d-\d\d$/.test(text);
  const moment = text.endsWith("ago")
    ? (await import("chrono-node/en")).parseDate(text)
    : new Date(isDateAlone ? `${text}T00:00` : text);
  if (moment && !Number.isNaN(moment.getTime())) return moment.getTime();
  throw new CallFailure(`${text} is not a date.`, { suggestion: "Write it as 2026-03-14." });
}

/** ISO times sort as text does. */
const byTime = (a: FileEntry, b: FileEntry) => Number(a.modified > b.modified) - Number(a.modified < b.modified);

const ORDERS = {
  // A walk is in path order already.
  path: () => 0,
  largest: (a: FileEntry, b: FileEntry) => b.size - a.size,
  smallest: (a: FileEntry, b: FileEntry) => a.size - b.size,
  newest: (a: FileEntry, b: FileEntry) => byTime(b, a),
  oldest: byTime,
};

export async function find(call: BuiltinCall<"fs.find">): Promise<FileEntry[]> {
  const { path, type, since, until, min_size = -1, max_size = Infinity, empty, min_depth = 1, sort, limit } = call.args;
  const earliest = since ? await parseMoment(since) : -Infinity;
  const latest = until ? await parseMoment(until) : Infinity;
  const entries: FileEntry[] = [];
  const folderSizes = new FolderSizes(call);
  for await (const found of walk(call, call.session.guard.path(path), call.args)) {
    const entry = found.type === type && found.depth >= min_depth && describe(call, found.path);
    if (!entry || (empty !== undefined && empty !== isEmpty(found, entry.size))) continue;
    if (type === "folder") entry.size = await folderSizes.of(found.path);
    const time = Date.parse(entry.modified);
    const fitsSize = entry.size > min_size && entry.size < max_size;
    if (fitsSize && time >= earliest && time <= latest) entries.push(entry);
  }
  return entries.sort(ORDERS[sort]).slice(0, limit);
}

/** As for find, a folder that holds anything at all is not empty, and nor is one that cannot be read. */
function isEmpty({ path, type }: WalkEntry, size: number): boolean {
  try {
    return type === "folder" ? readFolder(path).length === 0 : size === 0;
  } catch {
    return false;
  }
}

export async function info(call: BuiltinCall<"fs.info">): Promise<FileEntry> {
  const path = call.session.guard.path(call.args.path);
  const entry = describe(call, path, await stat(osPath(path))) as FileEntry;
  return entry.type === "folder" ? { ...entry, size: await new FolderSizes(call).of(path) } : entry;
}

export async function sizes(call: BuiltinCall<"fs.sizes">): Promise<FileEntry[]> {
  const { guard } = call.session;
  const entries = await list({ ...call, args: { ...call.args, hidden: true } });
  const visible = entries.filter((entry) => entry.type !== "folder" || guard.allows(entry.path));
  for (const entry of visible) {
    if (entry.type === "folder") entry.size = await new FolderSizes(call).of(guard.path(entry.path));
  }
  return visible.sort(ORDERS.largest).slice(0, call.args.limit);
}
