import { copyFile, cp, lstat, mkdir as makeFolder, open, realpath, rename, rm, rmdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { isBlob } from "../../core/blob.ts";
import { CallFailure } from "../../core/call-failure.ts";
import { isInside, realLocation, realPath } from "../../home/paths.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import {
  alreadyThere,
  checkFile,
  contentOf,
  displayPath,
  lstatOrNothing,
  renameIfFree,
  toCrlf,
  usesCrlf,
  writeFile,
  writeThroughDraft,
} from "../files.ts";

const SAMPLE_BYTES = 4096;

export const write = (call: BuiltinCall<"fs.write">) =>
  writeFile(call, call.session.guard.path(call.args.path), () => contentOf(call, call.args.content));

/** Adds whole lines in one write, so that steps which append side by side do not mix their text. */
export async function append(call: BuiltinCall<"fs.append">) {
  const { content } = call.args;
  const path = call.session.guard.path(call.args.path);
  const added = await buffer(Readable.from(contentOf(call, content), { objectMode: false }));
  const size = (await lstatOrNothing(path)) ? (await checkFile(path)).size : 0;
  await makeFolder(dirname(path), { recursive: true });
  const file = await open(path, "a+");
  try {
    const isBinary = isBlob(content) && content.parse === "binary";
    const length = Math.min(size, SAMPLE_BYTES);
    // As latin1, any bytes come back as they were.
    const end = (await file.read(Buffer.alloc(length), 0, length, size - length)).buffer.toString("latin1");
    const lines = `${/[^\n]$/.test(end) ? "\n" : ""}${added.toString("latin1").replace(/[^\n]$/, "$&\n")}`;
    await file.appendFile(isBinary ? added : Buffer.from(usesCrlf(end) ? toCrlf(lines) : lines, "latin1"));
    return { path: displayPath(call, path), size: (await file.stat()).size };
  } finally {
    await file.close();
  }
}

export async function mkdir(call: BuiltinCall<"fs.mkdir">) {
  const path = call.session.guard.path(call.args.path);
  await makeFolder(path, { recursive: true });
  return { path: displayPath(call, path) };
}

/** As with cp and mv, a target that is a folder means the same name inside it. */
async function endsOf(
  call: CallWith<{ from: string; to: string; in_place?: boolean }>,
): Promise<[from: string, to: string]> {
  const { guard } = call.session;
  const from = guard.path(call.args.from);
  const isNewName = call.args.in_place && !call.args.to.includes("/");
  const named = guard.path(isNewName ? join(dirname(from), call.args.to) : call.args.to);
  const isFolder = call.args.to.endsWith("/") || (await stat(named).catch(() => undefined))?.isDirectory();
  const to = isFolder && !call.args.in_place ? guard.path(join(named, basename(from))) : named;
  // A link that took the place of its own file would leave nothing of it.
  const [place, target] = [realLocation(from), realLocation(to)];
  const source = realPath(from);
  if (!isInside(place, target) && !isInside(source, target)) return [from, to];
  throw new CallFailure(`${call.args.from} cannot go onto or into itself.`, { suggestion: "Choose another target." });
}

export async function copy(call: BuiltinCall<"fs.copy">) {
  const [from, to] = await endsOf(call);
  const source = await realpath(from);
  const isFolder = (await stat(source)).isDirectory();
  if (isFolder && (await lstatOrNothing(to))) throw folderInTheWay(to);
  if (!isFolder) await checkFile(source);
  await writeThroughDraft(to, call.args.overwrite, (draft) =>
    isFolder ? cp(source, draft, { recursive: true, verbatimSymlinks: true }) : copyFile(source, draft),
  );
  return { path: displayPath(call, to) };
}

const folderInTheWay = (path: string) =>
  new CallFailure(`${path} already exists, and a folder is never merged or replaced.`, {
    suggestion: "Choose another name, or delete it first.",
  });

export async function move(call: BuiltinCall<"fs.move">) {
  const [from, to] = await endsOf(call);
  const [source, existing] = [await lstat(from), await lstatOrNothing(to)];
  // Where a disk ignores letter case, a file that only changes case is its own target.
  const isRecased = existing?.ino === source.ino && from.toLowerCase() === to.toLowerCase();
  if (existing && !isRecased && (source.isDirectory() || existing.isDirectory())) throw folderInTheWay(to);
  if (existing && !isRecased && !call.args.overwrite) throw alreadyThere(to);
  await makeFolder(dirname(to), { recursive: true });
  try {
    await (existing ? rename(from, to) : renameIfFree(from, to));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
    const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
    await writeThroughDraft(to, call.args.overwrite, (draft) => cp(from, draft, options));
    await rm(from, { recursive: true });
  }
  return { path: displayPath(call, to) };
}

export async function remove(call: BuiltinCall<"fs.remove">) {
  const { session, args } = call;
  const path = session.guard.path(args.path);
  if (!(await lstat(path)).isDirectory()) {
    await rm(path);
    return { path: displayPath(call, path) };
  }
  const real = await realpath(path);
  const kept = [session.cwd, homedir()].map((folder) => realPath(folder));
  // An empty value in a path such as `${{ dir }}/` must not cost anyone their project.
  if (kept.some((folder) => isInside(real, folder))) {
    throw new CallFailure(`${path} is, or holds, the working folder or the user's own folder.`, {
      suggestion: "Name something inside it.",
    });
  }
  await (args.recursive ? rm(path, { recursive: true }) : rmdir(path));
  return { path: displayPath(call, path) };
}
