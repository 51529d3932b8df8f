// Lists and unpacks archives. entries.ts reads them, safe-entries.ts judges what they hold, and ../../files/new-tree.ts
// puts that in place.
import { dirname } from "node:path";
import type { BuiltinCall } from "../../builtin.ts";
import { diskOf } from "../../files/disk.ts";
import { displayPath } from "../../files/inspect.ts";
import { showMode } from "../../files/modes.ts";
import { archiveEntries } from "./entries.ts";
import { SafeEntries } from "./safe-entries.ts";

const LONE_GZIP = /(?<!\.tar)\.gz$/i;

export async function unpack(call: BuiltinCall<"fs.unpack">) {
  const { args, session } = call;
  const disk = diskOf(call);
  const path = session.guard.path(args.path);
  // These are the places that gunzip, and tar and unzip, choose.
  const named = session.guard.path(args.to ?? (LONE_GZIP.test(path) ? dirname(path) : "."));
  const folder = disk.realPath(named);
  const safe = new SafeEntries(call, displayPath(call, path), folder);
  await disk.addTree(call, folder, safe.from(archiveEntries(call, path)));
  return { path: displayPath(call, named), files: safe.files };
}

async function sizeOf(content: AsyncIterable<Buffer>): Promise<number> {
  let size = 0;
  for await (const chunk of content) size += chunk.length;
  return size;
}

export async function listArchive(call: BuiltinCall<"fs.listArchive">) {
  const rows = [];
  for await (const entry of archiveEntries(call, call.session.guard.path(call.args.path))) {
    const { name, type, size, mode, modified, target } = entry;
    rows.push({
      name: name.replace(/(?<=.)\/$/, ""),
      type: type === "hard link" ? "file" : type,
      size: size ?? (await sizeOf(entry.content())),
      modified: modified?.toJSON() ?? null,
      mode: mode === undefined ? null : showMode(mode),
      target: target ?? null,
    });
  }
  return rows;
}
