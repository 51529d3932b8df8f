import { lstatSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { displayPath, type FileType, readFolder, typeOf } from "../files/inspect.ts";
import { walk } from "../files/walk.ts";

type FileEntry = { path: string; name: string; type: FileType; size: number; modified: string };

const lstatIfThere = (path: string) => lstatSync(osPath(path), { throwIfNoEntry: false });

/** Gives nothing for a file that has gone since its folder was read. */
function describe(call: CallWith, path: string, stats = lstatIfThere(path)): FileEntry | undefined {
  if (!stats) return undefined;
  return {
    path: displayPath(call, path),
    name: basename(path),
    type: typeOf(stats),
    size: stats.isDirectory() ? 0 : stats.size,
    modified: stats.mtime.toISOString(),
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

const ORDERS = {
  // A walk is in path order already.
  path: () => 0,
  largest: (a: FileEntry, b: FileEntry) => b.size - a.size,
  smallest: (a: FileEntry, b: FileEntry) => a.size - b.size,
  newest: (a: FileEntry, b: FileEntry) => Date.parse(b.modified) - Date.parse(a.modified),
  oldest: (a: FileEntry, b: FileEntry) => Date.parse(a.modified) - Date.parse(b.modified),
};

export async function find(call: BuiltinCall<"fs.find">): Promise<FileEntry[]> {
  const { path, type, since, until, min_size = -1, max_size = Infinity, sort, limit } = call.args;
  const earliest = since ? await parseMoment(since) : -Infinity;
  const latest = until ? await parseMoment(until) : Infinity;
  const entries: FileEntry[] = [];
  for await (const found of walk(call, call.session.guard.path(path), call.args)) {
    const entry = found.type === type && describe(call, found.path);
    if (!entry) continue;
    if (type === "folder") entry.size = await sizeOf(call, found.path);
    const time = Date.parse(entry.modified);
    const fitsSize = entry.size > min_size && entry.size < max_size;
    if (fitsSize && time >= earliest && time <= latest) entries.push(entry);
  }
  return entries.sort(ORDERS[sort]).slice(0, limit);
}

/** Counts what git ignores as well, since that fills a disk all the same. Like du, it counts hard links to one file once. */
async function sizeOf(call: CallWith, folder: string): Promise<number> {
  const counted = new Set<string>();
  let size = 0;
  for await (const { path, type } of walk(call, folder, { include_ignored: true })) {
    const stats = type === "file" && lstatIfThere(path);
    if (!stats) continue;
    const inode = `${stats.dev}:${stats.ino}`;
    if (!counted.has(inode)) size += stats.size;
    if (stats.nlink > 1) counted.add(inode);
  }
  return size;
}

export async function info(call: BuiltinCall<"fs.info">): Promise<FileEntry> {
  const path = call.session.guard.path(call.args.path);
  const entry = describe(call, path, await stat(osPath(path))) as FileEntry;
  return entry.type === "folder" ? { ...entry, size: await sizeOf(call, path) } : entry;
}

export async function sizes(call: BuiltinCall<"fs.sizes">): Promise<FileEntry[]> {
  const { guard } = call.session;
  const entries = await list({ ...call, args: { ...call.args, hidden: true } });
  const visible = entries.filter((entry) => entry.type !== "folder" || guard.allows(entry.path));
  for (const entry of visible) {
    if (entry.type === "folder") entry.size = await sizeOf(call, guard.path(entry.path));
  }
  return visible.sort(ORDERS.largest).slice(0, call.args.limit);
}
