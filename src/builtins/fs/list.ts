import { lstatSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { basename, join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { displayPath } from "../files.ts";
import { typeOf, type WalkEntry, walk } from "../walk.ts";

type FileEntry = { path: string; name: string; type: WalkEntry["type"]; size: number; modified: string };

/** Nothing, for a file that has gone since its folder was read. */
function describe(call: CallWith, path: string): FileEntry[] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  const size = stats.isDirectory() ? 0 : stats.size;
  return [
    {
      path: displayPath(call, path),
      name: basename(path),
      type: typeOf(stats),
      size,
      modified: stats.mtime.toISOString(),
    },
  ];
}

export async function list(call: BuiltinCall<"fs.list">): Promise<FileEntry[]> {
  const { path, type, hidden } = call.args;
  const folder = call.session.guard.path(path);
  const names = (await readdir(folder)).filter((name) => hidden || !name.startsWith(".")).sort();
  return names.flatMap((name) => describe(call, join(folder, name))).filter((entry) => !type || entry.type === type);
}

async function parseMoment(text: string): Promise<number> {
  const relative = text.endsWith("ago") && (await import("chrono-node/en")).parseDate(text);
  const time = (relative || new Date(text.length === 10 ? `${text}T00:00` : text)).getTime();
  if (Number.isNaN(time)) throw new CallFailure(`${text} is not a date.`, { suggestion: "Write it as 2026-03-14." });
  return time;
}

const ORDERS = {
  path: () => 0,
  largest: (a: FileEntry, b: FileEntry) => b.size - a.size,
  smallest: (a: FileEntry, b: FileEntry) => a.size - b.size,
  newest: (a: FileEntry, b: FileEntry) => Date.parse(b.modified) - Date.parse(a.modified),
  oldest: (a: FileEntry, b: FileEntry) => Date.parse(a.modified) - Date.parse(b.modified),
};

export async function find(call: BuiltinCall<"fs.find">): Promise<FileEntry[]> {
  const {
    path,
    glob,
    include_ignored: ignored,
    type,
    since,
    until,
    min_size = -1,
    max_size = Infinity,
    sort,
    limit,
  } = call.args;
  const from = since ? await parseMoment(since) : -Infinity;
  const to = until ? await parseMoment(until) : Infinity;
  const entries: FileEntry[] = [];
  for await (const found of walk(call, call.session.guard.path(path), { glob, ignored })) {
    const [entry] = found.type === type ? describe(call, found.path) : [];
    if (!entry) continue;
    if (type === "folder") entry.size = await sizeOf(call, found.path);
    const time = Date.parse(entry.modified);
    if (entry.size > min_size && entry.size < max_size && time >= from && time <= to) entries.push(entry);
  }
  return entries.sort(ORDERS[sort]).slice(0, limit);
}

/** Counts what git ignores as well, since that fills a disk all the same. */
async function sizeOf(call: CallWith, folder: string): Promise<number> {
  let size = 0;
  for await (const { path, type } of walk(call, folder, { ignored: true })) {
    if (type === "file") size += lstatSync(path, { throwIfNoEntry: false })?.size ?? 0;
  }
  return size;
}

export async function info(call: BuiltinCall<"fs.info">): Promise<FileEntry> {
  const path = call.session.guard.path(call.args.path);
  const entry = describe(call, await realpath(path))[0] as FileEntry;
  return {
    ...entry,
    path: displayPath(call, path),
    size: entry.type === "folder" ? await sizeOf(call, path) : entry.size,
  };
}

export async function sizes(call: BuiltinCall<"fs.sizes">): Promise<FileEntry[]> {
  const entries = await list({ ...call, args: { ...call.args, hidden: true } });
  const visible = entries.filter((entry) => entry.type !== "folder" || call.session.guard.allows(entry.path));
  for (const entry of visible) {
    if (entry.type === "folder") entry.size = await sizeOf(call, call.session.guard.path(entry.path));
  }
  return visible.sort(ORDERS.largest).slice(0, call.args.limit);
}
