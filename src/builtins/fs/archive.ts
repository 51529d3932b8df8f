import { createReadStream } from "node:fs";
import { lstat, readlink, realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { realPath } from "../../home/paths.ts";
import type { BuiltinCall } from "../builtin.ts";
import { writeFile } from "../files.ts";
import { type WalkEntry, walk } from "../walk.ts";

type ArchiveFormat = "zip" | "tar.gz" | "tar";

const ZIP_LIMITS = { entries: 65_535, bytes: 2 ** 32 - 2 ** 26 };
const ZIP_EPOCH = new Date(1980, 0, 2).getTime();
const UNIX = 3;
const OTHER_ARCHIVE = /\.(gz|bz2|xz|zst|7z|rar)$/i;

const formatOf = (name: string): ArchiveFormat | undefined =>
  /\.(tar\.gz|tgz)$/i.test(name) ? "tar.gz" : /\.tar$/i.test(name) ? "tar" : /\.zip$/i.test(name) ? "zip" : undefined;

async function* zip(entries: WalkEntry[]): AsyncGenerator<Uint8Array> {
  const { Zip, ZipDeflate } = await import("fflate");
  const ready: Uint8Array[] = [];
  const packer = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  let bytes = 0;
  for (const { path, inner, type } of entries) {
    const { mode, mtimeMs, size } = await lstat(path);
    bytes += size;
    if (entries.length > ZIP_LIMITS.entries || bytes > ZIP_LIMITS.bytes) {
      throw new CallFailure("A zip holds at most 65,535 files and 4 GB.", { suggestion: "Use the format tar.gz." });
    }
    const file = new ZipDeflate(type === "folder" ? `${inner}/` : inner);
    packer.add(Object.assign(file, { os: UNIX, attrs: mode << 16, mtime: Math.max(mtimeMs, ZIP_EPOCH) }));
    for await (const chunk of type === "file" ? createReadStream(path) : []) {
      file.push(chunk);
      yield* ready.splice(0);
    }
    file.push(type === "link" ? await readlink(path, "buffer") : new Uint8Array(), true);
  }
  packer.end();
  yield* ready;
}

async function* tar(cwd: string, entries: WalkEntry[], gzip: boolean): AsyncGenerator<Uint8Array> {
  // Unlike `create`, a Pack does not read a name that starts with @ as another archive to take in.
  const packer = new (await import("tar")).Pack({ cwd, gzip, portable: true, noDirRecurse: true, strict: true });
  for (const { inner } of entries) packer.add(inner);
  yield* packer.end();
}

export async function archive(call: BuiltinCall<"fs.archive">) {
  const { args, session } = call;
  const named = session.guard.path(args.path);
  const source = await realpath(named);
  const format = args.format ?? formatOf(args.to ?? "") ?? "zip";
  const target = session.guard.path(args.to ?? join(session.cwd, `${basename(named)}.${format}`));
  if (formatOf(target) ? formatOf(target) !== format : OTHER_ARCHIVE.test(target)) {
    throw new CallFailure(`${args.to} is not a name for a ${format} archive.`, { suggestion: `End it in .${format}.` });
  }

  const place = realPath(target);
  if (place === source) {
    throw new CallFailure(`${args.path} cannot be packed into itself.`, { suggestion: "Choose another target." });
  }

  const top = basename(source);
  const entries: WalkEntry[] = (await lstat(source)).isDirectory()
    ? [{ path: source, inner: top, type: "folder" }]
    : [];
  for await (const found of walk(call, source, { ignored: args.include_ignored, whole: true })) {
    if (found.path === place || found.type === "other") continue;
    entries.push(found.path === source ? found : { ...found, inner: `${top}/${found.inner}` });
  }
  const written = await writeFile(call, target, () =>
    format === "zip" ? zip(entries) : tar(dirname(source), entries, format === "tar.gz"),
  );
  return { ...written, files: entries.filter(({ type }) => type !== "folder").length };
}
