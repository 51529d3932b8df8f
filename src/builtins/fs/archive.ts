import { basename, join } from "node:path";
import { pipeline } from "node:stream";
import { createGzip } from "node:zlib";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import type { BuiltinCall } from "../builtin.ts";
import { type Disk, diskOf } from "../files/disk.ts";
import { PassedOver } from "../files/passed-over.ts";
import { type WalkEntry, walk } from "../files/walk.ts";

type ArchiveFormat = "zip" | "tar.gz" | "tar";

const OTHER_ARCHIVE = /\.(gz|bz2|xz|zst|7z|rar)$/i;
const ZIP_LIMITS = { entries: 65_535, bytes: 2 ** 32 - 2 ** 26 };

function formatOf(name: string): ArchiveFormat | undefined {
  if (/\.(tar\.gz|tgz)$/i.test(name)) return "tar.gz";
  if (/\.tar$/i.test(name)) return "tar";
  return /\.zip$/i.test(name) ? "zip" : undefined;
}

function checkFitsZip(disk: Disk, entries: WalkEntry[]): void {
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

async function* pack(entries: WalkEntry[], format: ArchiveFormat): AsyncGenerator<Uint8Array> {
  if (format === "zip") return yield* (await import("./zip.ts")).zip(entries);
  const packed = (await import("./tar.ts")).tar(entries);
  // The pipeline passes any error on to the stream that is read here.
  yield* format === "tar" ? packed : pipeline(packed, createGzip(), () => {});
}

/** What goes into the archive, each under the name of the source. That is everything but the archive itself. */
async function entriesOf(call: BuiltinCall<"fs.archive">, source: string, target: string): Promise<WalkEntry[]> {
  const top = basename(source);
  const isFolder = diskOf(call).stat(source).type === "folder";
  const entries: WalkEntry[] = isFolder ? [{ path: source, inner: top, type: "folder" }] : [];
  const passedOver = new PassedOver(call);
  for await (const found of walk(call, source, { include_ignored: call.args.include_ignored, strict: true })) {
    if (found.type === "other") passedOver.add("sockets, pipes and devices, which hold no data", found.path);
    else if (found.path !== target) entries.push(isFolder ? { ...found, inner: `${top}/${found.inner}` } : found);
  }
  passedOver.report();

  return entries;
}

export async function archive(call: BuiltinCall<"fs.archive">) {
  const { args, session } = call;
  const disk = diskOf(call);
  const named = session.guard.path(args.path);
  const source = disk.realPath(named);
  const format = args.format ?? formatOf(args.to ?? "") ?? "zip";
  const target = session.guard.path(args.to ?? join(session.cwd, `${basename(named)}.${format}`));
  const nameFits = formatOf(target) ? formatOf(target) === format : !OTHER_ARCHIVE.test(target);
  if (!nameFits) {
    throw new CallFailure(`${args.to} is not a name for a ${format} archive.`, { suggestion: `End it in .${format}.` });
  }
  if (disk.realPath(target) === source) {
    throw new CallFailure(`${args.path} cannot be packed into itself.`, { suggestion: "Choose another target." });
  }

  const entries = await entriesOf(call, source, disk.realPath(target));
  if (format === "zip") checkFitsZip(disk, entries);
  const written = await disk.produceFile(call, target, () => pack(entries, format));
  return { ...written, files: entries.filter(({ type }) => type !== "folder").length };
}
