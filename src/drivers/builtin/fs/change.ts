import { copyFile, cp, lstat, mkdir as makeFolder, open, realpath, rename, rm, rmdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, sep } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Value } from "../../../expression/value.ts";
import { isBlob } from "../../../plan/blob.ts";
import { CallFailure } from "../../driver.ts";
import {
  alreadyThere,
  checkFile,
  claim,
  contentOf,
  type Given,
  lookAt,
  placeOf,
  publish,
  shown,
  toCrlf,
  usesCrlf,
  writeFile,
} from "../files.ts";

type Writing = Given<{ path: string; content: Value; overwrite?: boolean }>;
type Transfer = Given<{ from: string; to: string; in_place?: boolean; overwrite: boolean }>;

const SAMPLE_BYTES = 4096;

export const write = (call: Writing) =>
  writeFile(call, call.session.guard.path(call.args.path), () => contentOf(call, call.args.content));

/** Adds whole lines in one write, so that steps which append side by side do not mix their text. */
export async function append(call: Writing) {
  const { content } = call.args;
  const path = call.session.guard.path(call.args.path);
  const added = await buffer(Readable.from(contentOf(call, content), { objectMode: false }));
  const size = (await lookAt(path)) ? (await checkFile(path)).size : 0;
  await makeFolder(dirname(path), { recursive: true });
  const file = await open(path, "a+");
  try {
    const isBinary = isBlob(content) && content.parse === "binary";
    const length = Math.min(size, SAMPLE_BYTES);
    // As latin1, any bytes come back as they were.
    const end = (await file.read(Buffer.alloc(length), 0, length, size - length)).buffer.toString("latin1");
    const lines = `${/[^\n]$/.test(end) ? "\n" : ""}${added.toString("latin1").replace(/[^\n]$/, "$&\n")}`;
    await file.appendFile(isBinary ? added : Buffer.from(usesCrlf(end) ? toCrlf(lines) : lines, "latin1"));
    return { path: shown(call, path), size: (await file.stat()).size };
  } finally {
    await file.close();
  }
}

export async function mkdir(call: Given<{ path: string }>) {
  const path = call.session.guard.path(call.args.path);
  await makeFolder(path, { recursive: true });
  return { path: shown(call, path) };
}

const holds = (folder: string, path: string): boolean => join(path, sep).startsWith(join(folder, sep));

/** As with cp and mv, a target that is a folder means the same name inside it. */
async function endsOf(call: Transfer): Promise<[from: string, to: string]> {
  const { guard } = call.session;
  const from = guard.path(call.args.from);
  const isNewName = call.args.in_place && !call.args.to.includes("/");
  const named = guard.path(isNewName ? join(dirname(from), call.args.to) : call.args.to);
  const isFolder = call.args.to.endsWith("/") || (await stat(named).catch(() => undefined))?.isDirectory();
  const to = isFolder && !call.args.in_place ? guard.path(join(named, basename(from))) : named;
  // A link that took the place of its own file would leave nothing of it.
  const [place, target] = [await placeOf(from), await placeOf(to)];
  const source = await realpath(from).catch(() => place);
  if (!holds(place, target) && !holds(source, target)) return [from, to];
  throw new CallFailure(`${call.args.from} cannot go onto or into itself.`, { suggestion: "Choose another target." });
}

export async function copy(call: Transfer) {
  const [from, to] = await endsOf(call);
  const source = await realpath(from);
  const isFolder = (await stat(source)).isDirectory();
  if (isFolder && (await lookAt(to))) throw folderInTheWay(to);
  if (!isFolder) await checkFile(source);
  await publish(to, call.args.overwrite, (draft) =>
    isFolder ? cp(source, draft, { recursive: true, verbatimSymlinks: true }) : copyFile(source, draft),
  );
  return { path: shown(call, to) };
}

const folderInTheWay = (path: string) =>
  new CallFailure(`${path} already exists, and a folder is never merged or replaced.`, {
    suggestion: "Choose another name, or delete it first.",
  });

export async function move(call: Transfer) {
  const [from, to] = await endsOf(call);
  const [source, existing] = [await lstat(from), await lookAt(to)];
  // Where a disk ignores letter case, a file that only changes case is its own target.
  const isRecased = existing?.ino === source.ino && from.toLowerCase() === to.toLowerCase();
  if (existing && !isRecased && (source.isDirectory() || existing.isDirectory())) throw folderInTheWay(to);
  if (existing && !isRecased && !call.args.overwrite) throw alreadyThere(to);
  await makeFolder(dirname(to), { recursive: true });
  try {
    await (existing ? rename(from, to) : claim(from, to));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
    const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
    await publish(to, call.args.overwrite, (draft) => cp(from, draft, options));
    await rm(from, { recursive: true });
  }
  return { path: shown(call, to) };
}

export async function remove(call: Given<{ path: string; recursive: boolean }>) {
  const { session, args } = call;
  const path = session.guard.path(args.path);
  if (!(await lstat(path)).isDirectory()) {
    await rm(path);
    return { path: shown(call, path) };
  }
  const real = await realpath(path);
  const kept = await Promise.all([session.cwd, homedir()].map((folder) => realpath(folder).catch(() => folder)));
  // An empty value in a path such as `${{ dir }}/` must not cost anyone their project.
  if (kept.some((folder) => holds(real, folder))) {
    throw new CallFailure(`${path} is, or holds, the working folder or the user's own folder.`, {
      suggestion: "Name something inside it.",
    });
  }
  await (args.recursive ? rm(path, { recursive: true }) : rmdir(path));
  return { path: shown(call, path) };
}
