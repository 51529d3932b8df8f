// Runs a script on an overlay of its working folder, and works out what it changed there. The folder is not touched.

import { appendFileSync, chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { Readable } from "node:stream";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError } from "../../core/errors.ts";
import { runProcess } from "../../drivers/exec/process.ts";
import { osPath } from "../../home/file-names.ts";
import { isInside } from "../../home/paths.ts";
import { type SandboxView, type SharedFolder, sandboxCommand } from "../../policy/sandbox/command.ts";
import { isProtected } from "../../policy/scripts.ts";
import type { CallWith } from "../builtin.ts";
import { listPaths } from "../git/repository.ts";
import { changesOf, hasOtherNames, type OverlayRun, pathsOf, type ScriptChange } from "./changes.ts";
import { type Differences, differencesOf } from "./differences.ts";
import { withDescendants } from "./entries.ts";
import { withDiskLimit } from "./limits.ts";
import { runScript, type ScriptCall, sandboxed } from "./run.ts";
import type { RunFolder } from "./run-folder.ts";
import { viewOf } from "./view.ts";

const PRINT_WHICH_EXIST = 'while IFS= read -r -d "" path; do [ -e "$path" ] || [ -L "$path" ]; printf $?; done';

/** An overlay shows one disk alone, so a script would find a disk that is mounted inside its folder empty. */
function refuseInnerMounts({ shared }: SandboxView): void {
  const unescaped = (field = "") =>
    field.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  const mounts = readFileSync("/proc/self/mountinfo", "utf8").trim().split("\n");
  const places = mounts.map((line) => unescaped(line.split(" ")[4]));
  const inner = places.find((place) => shared.some(({ path }) => place !== path && isInside(path, place)));
  if (inner === undefined) return;
  throw new CallFailure(`The script did not run, as another disk is mounted inside its folder, at ${inner}.`, {
    suggestion: "Run it in a folder further in, with --cwd.",
  });
}

/** Gives each shared folder its part of one upper layer, which then mirrors the working folder. */
function withOverlays(view: SandboxView, folder: RunFolder): SandboxView {
  const shared = view.shared.map(({ path }, index): SharedFolder => {
    const inner = relative(view.cwd, path);
    const overlay = { upper: join(folder.upper, inner), work: join(folder.work, String(index)) };
    mkdirSync(overlay.work, { recursive: true });
    mkdirSync(overlay.upper, { recursive: true });
    const names = inner.split("/");
    // These folders were not made by the script, so their modes must not read as changes.
    for (let depth = 0; depth <= names.length; depth++) {
      const way = names.slice(0, depth);
      chmodSync(join(folder.upper, ...way), statSync(join(view.cwd, ...way)).mode);
    }
    return { path, overlay };
  });
  return { ...view, shared };
}

async function stillThere(call: CallWith, bubblewrap: string, view: SandboxView, paths: string[]): Promise<boolean[]> {
  // Only names are looked at, and what was hidden from the script must not seem to have been deleted by it.
  const unhidden = { ...view, hiddenFiles: [], hiddenFolders: [] };
  const command = sandboxCommand(bubblewrap, unhidden, ["bash", "-c", PRINT_WHICH_EXIST], call.session.home.inherited);
  const stdin = Readable.from(paths.map((path) => Buffer.from(osPath(`./${path}\0`))));
  const printed = { stdout: "", stderr: "" };
  const onOutput = (stream: keyof typeof printed, chunk: Buffer) => {
    printed[stream] += chunk;
  };
  await runProcess({ ...command, cwd: view.cwd, stdin, signal: call.signal, onOutput });
  if (printed.stdout.length === paths.length) return [...printed.stdout].map((status) => status === "0");
  throw new CallFailure(`Nothing was changed, as the script's changes could not be read: ${printed.stderr.trim()}`);
}

/** An overlay cannot tell `>>`, which in a shell changes all of a file's names, from `rm` and a new file, which does not. */
function reportPartedLinks(call: CallWith, { kept }: Differences, changes: ScriptChange[]): void {
  const written = new Set(changes.filter(({ kind }) => kind === "write").map(({ path }) => path));
  const parted = kept.filter(({ before }) => hasOtherNames(before) && written.has(before.path));
  if (parted.length === 0) return;
  const names = listPaths(parted.map(({ before }) => before.path));
  call.log("notice", `The other hard links to ${names} keep the old content.`);
}

export async function runOnOverlay(call: ScriptCall, bubblewrap: string, folder: RunFolder): Promise<OverlayRun> {
  const view = withOverlays(await viewOf(call), folder);
  const { cwd } = view;
  refuseInnerMounts(view);
  writeFileSync(folder.stdout, "");
  const startedAt = statSync(folder.stdout).ctimeMs;
  await withDiskLimit(folder.path, call.signal, (signal) =>
    runScript({ ...call, signal }, sandboxed(call, bubblewrap, view), (chunk) => appendFileSync(folder.stdout, chunk)),
  );

  // The folders on the way to a shared one are on no overlay, so nothing can be gone from them.
  const isOnOverlay = (path: string) => view.shared.some((shared) => isInside(shared.path, join(cwd, path)));
  const survivors = async (paths: string[]) =>
    (await stillThere(call, bubblewrap, view, paths)).map((exists, at) => exists || !isOnOverlay(paths[at] as string));
  const differences = await differencesOf({ cwd, upper: folder.upper }, survivors, call.signal);
  const changes = await changesOf(differences, call.signal);
  reportPartedLinks(call, differences, changes);

  const { gone, displaced, added } = differences;
  const inWholeFolders = [...gone, ...displaced, ...added].flatMap((top) => [...withDescendants(top)]);
  const hardLinked = changes.flatMap((change) => (change.kind === "link" && change.hard ? change.target : []));
  const touched = [...changes.flatMap(pathsOf), ...inWholeFolders.map(({ path }) => path), ...hardLinked];
  const protectedPath = touched.find((path) => isProtected(join(cwd, path)));
  if (protectedPath !== undefined && call.session.actor.agent) {
    throw new BehestError("denied", `Nothing was changed, as agents cannot change ${protectedPath}.`, {
      suggestion: "Leave .git and .behest alone. The git steps can change a repository.",
    });
  }
  return { cwd, startedAt, changes, protectedPath };
}
