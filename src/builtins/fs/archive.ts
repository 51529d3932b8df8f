import { basename, dirname, join, relative } from "node:path";
import { pipeline } from "node:stream";
import { createGzip } from "node:zlib";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import { isInside } from "../../home/paths.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { type Disk, diskOf, locationOf } from "../files/disk.ts";
import { PassedOver } from "../files/passed-over.ts";
import { walk } from "../files/walk.ts";
import type { PackedEntry } from "./packed-entry.ts";

type ArchiveCall = CallWith<Omit<BuiltinCall<"fs.archive">["args"], "path">>;
type ArchiveFormat = "zip" | "tar.gz" | "tar";

const OTHER_ARCHIVE = /\.(gz|bz2|xz|zst|7z|rar)$/i;
const CHUNK_BYTES = 256 * 1024;
const ZIP_LIMITS = { entries: 65_535, bytes: 2 ** 32 - 2 ** 26 };

function formatOf(name: string): ArchiveFormat | undefined {
  if (/\.(tar\.gz|tgz)$/i.test(name)) return "tar.gz";
  if (/\.tar$/i.test(name)) return "tar";
  return /\.zip$/i.test(name) ? "zip" : undefined;
}

function checkFitsZip(disk: Disk, entries: PackedEntry[]): void {
  const unpackable = entries.find(({ inner }) => typeof osPath(inner) !== "string");
  if (unpackable) {
    throw new CallFailure(`The name ${unpackable.inner} is not UTF-8, so a zip cannot hold it.`, {
      suggestion: "Use the format tar.gz, or rename the file.",
    });
  }
  const totalBytes = entries.reduce((sum, { path }) => sum + disk.lstat(path).size, 0);
  if (entries.length > ZIP_LIMITS.entries || totalBytes > ZIP_LIMITS.bytes) {
    throw new CallFailure("A zip holds at most 65,535 files and 4 GB.", { suggestion: "Use the format tar.gz." });
  }
}

/** Each chunk that is compressed or written costs a trip to another thread, so many small ones are joined first. */
async function* joined(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const pending: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    pending.push(chunk);
    size += chunk.length;
    if (size < CHUNK_BYTES) continue;
    yield Buffer.concat(pending.splice(0));
    size = 0;
  }
  yield Buffer.concat(pending);
}

async function* pack(call: CallWith, entries: PackedEntry[], format: ArchiveFormat): AsyncGenerator<Buffer> {
  const write = format === "zip" ? (await import("./zip.ts")).zip : (await import("./tar.ts")).tar;
  const packed = joined(write(call, entries));
  // The pipeline passes any error on to the stream that is read here.
  yield* format === "tar.gz" ? pipeline(packed, createGzip({ chunkSize: CHUNK_BYTES }), () => {}) : packed;
}

/** What goes into the archive, each entry once. That is everything but the archive itself. */
async function entriesOf(call: ArchiveCall, sources: PackedEntry[], target: string): Promise<PackedEntry[]> {
  const entries = new Map<string, PackedEntry>();
  const passedOver = new PassedOver(call);
  function add(entry: PackedEntry): void {
    if (entry.type === "other") passedOver.add("sockets, pipes and devices, which hold no data", entry.path);
    else if (entry.path !== target) entries.set(entry.inner, entry);
  }
  const options = { include_ignored: call.args.include_ignored, strict: true };
  for (const source of sources) {
    if (entries.has(source.inner)) continue;
    add(source);
    if (source.type !== "folder") continue;
    for await (const found of walk(call, source.path, options))
      add({ ...found, inner: `${source.inner}/${found.inner}` });
  }
  passedOver.report();
  return [...entries.values()];
}

async function writeArchive(call: ArchiveCall, sources: PackedEntry[], to: string) {
  const { args, session } = call;
  const disk = diskOf(call);
  const format = args.format ?? formatOf(to) ?? "zip";
  const target = session.guard.path(to);
  const nameFits = formatOf(target) ? formatOf(target) === format : !OTHER_ARCHIVE.test(target);
  if (!nameFits) {
    throw new CallFailure(`${to} is not a name for a ${format} archive.`, { suggestion: `End it in .${format}.` });
  }
  const realTarget = disk.realPath(target);
  if (sources.every(({ path }) => path === realTarget)) {
    throw new CallFailure(`${to} cannot be packed into itself.`, { suggestion: "Choose another target." });
  }

  const entries = await entriesOf(call, sources, realTarget);
  if (format === "zip") checkFitsZip(disk, entries);
  const written = await disk.produceFile(call, target, () => pack(call, entries, format));
  return { ...written, files: entries.filter(({ type }) => type !== "folder").length };
}

/** The file or folder is packed under its own name. If it is a link, it stands for what it points to. */
export async function archive(call: BuiltinCall<"fs.archive">) {
  const disk = diskOf(call);
  const { args, session } = call;
  const named = session.guard.path(args.path);
  const path = disk.realPath(named);
  const to = args.to ?? join(session.cwd, `${basename(named)}.${args.format ?? "zip"}`);
  return writeArchive(call, [{ path, inner: basename(path), type: disk.stat(path).type }], to);
}

/** The files keep their folders, from the working folder or from the nearest one above it that holds them all. */
export async function archiveFiles(call: BuiltinCall<"fs.archiveFiles">) {
  const { args, session } = call;
  const disk = diskOf(call);
  const paths = args.paths.map((path) => session.guard.path(path));
  if (paths.length === 0) {
    throw new CallFailure("There are no files to pack.", { suggestion: "Give the step an `if`, if that can happen." });
  }
  let base = session.cwd;
  for (const path of paths) while (!isInside(base, dirname(path))) base = dirname(base);
  const sources = paths.map((path) => ({
    path: locationOf(disk, path),
    inner: relative(base, path),
    type: disk.lstat(path).type,
  }));
  return writeArchive(call, sources, args.to);
}
