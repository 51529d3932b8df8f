// The sandbox is relied on only after it has stopped a script that tried to write and to connect, here on this machine.
// The catalogue needs the answer in the middle of a look-up, so all of this is synchronous.

import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { packageFile } from "../../home/files.ts";
import type { Home } from "../../home/home.ts";
import { realPath } from "../../home/paths.ts";
import { canSandbox } from "../../platform/index.ts";
import { findProgram } from "../../platform/programs.ts";
import { cacheMemo, readMemo } from "../../store/memos.ts";
import { type SharedFolder, sandboxCommand } from "./command.ts";
import { systemCallFilter } from "./system-calls.ts";

/** The bubblewrap that has proved itself, or why none has. */
export type Sandbox = { bubblewrap: string; problem?: undefined } | { bubblewrap?: undefined; problem: string };

export const INSTALL_ADVICE =
  "Install bubblewrap 0.11 or later on Linux, with `apt install bubblewrap` (Debian 13, Ubuntu 25.04) or " +
  "`micromamba install -c conda-forge bubblewrap`, and let it use user namespaces.";

const MEMO = "sandbox";
/** It is given the folder around its own, and the port of a listener that behest has just opened. */
const PROBE = 'echo > inside; echo > "$1/outside"; (: <>"/dev/tcp/127.0.0.1/$2") && echo connected; echo ran';

/** The failures of this process, by what was tried. They are not stored, since the user may be mending the cause. */
const failures = new Map<string, string>();

/** Every `bwrap` on the PATH, because the system's old one often comes before a newer one. */
function installed({ inherited }: Home): string[] {
  const folders = (inherited.PATH ?? "").split(delimiter).filter(isAbsolute);
  return [...new Set(folders.flatMap((PATH) => findProgram("bwrap", { PATH }) ?? []).map((path) => realPath(path)))];
}

/** All that a proof holds for: this boot of this machine, this user, and these very programs. */
function circumstances(home: Home, programs: string[]): string {
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8");
  const namespaces = ["user", "mnt"].map((kind) => statSync(`/proc/self/ns/${kind}`).ino);
  const stamps = [...programs, packageFile("templates", "sandbox")].map((path) => [path, statSync(path).ctimeMs]);
  return JSON.stringify([boot, namespaces, process.getuid?.(), home.path, stamps]);
}

/** Runs the probe in a read-only sandbox and on an overlay. It throws, with the reason, unless both held. */
function probe(home: Home, bubblewrap: string, scratch: string): void {
  const [cwd, upper, work] = [join(scratch, "folder"), join(scratch, "upper"), join(scratch, "work")];
  for (const folder of [cwd, upper, work]) mkdirSync(folder);
  const commandFor = (folder: SharedFolder) => {
    const view = { cwd, shared: [folder], hiddenFiles: [], hiddenFolders: [] };
    return sandboxCommand(bubblewrap, view, ["bash", "-c", PROBE, "probe", scratch], home.inherited);
  };
  const [reading, changing] = [commandFor({ path: cwd }), commandFor({ path: cwd, overlay: { upper, work } })];
  const listen = [packageFile("templates", "sandbox", "listen.cjs"), JSON.stringify([reading.argv, changing.argv])];
  const printed = execFileSync(process.execPath, listen, { env: reading.env, cwd, encoding: "utf8", stdio: "pipe" });

  for (const { stdout, stderr } of JSON.parse(printed) as { stdout: string; stderr: string }[]) {
    if (stdout.includes("connected")) throw new Error("a script could connect out of it");
    if (stdout !== "ran\n") throw new Error(stderr.trim().split("\n")[0]?.replace(/\.$/, "") || "it ran nothing");
  }
  if (readdirSync(cwd).length > 0 || existsSync(join(scratch, "outside")))
    throw new Error("a script could write out of it");
  if (!existsSync(join(upper, "inside"))) throw new Error("its overlay kept nothing");
}

/** Why this bubblewrap cannot be relied on, if it cannot. */
function faultOf(home: Home, bubblewrap: string): string | undefined {
  // An overlay's changes are kept in the home, so that disk is part of what is tried.
  const scratch = realPath(mkdtempSync(home.file("sandbox-")));
  try {
    return void probe(home, bubblewrap, scratch);
  } catch (error) {
    return `${bubblewrap} does not work here (${messageOf(error)})`;
  } finally {
    const closedByKernel = join(scratch, "work", "work");
    if (existsSync(closedByKernel)) chmodSync(closedByKernel, 0o700);
    rmSync(scratch, { recursive: true, force: true });
  }
}

function prove(home: Home, programs: string[]): Sandbox {
  const key = circumstances(home, programs);
  const proven = readMemo<{ key?: string; bubblewrap: string }>(home.db, MEMO);
  if (proven?.key === key) return { bubblewrap: proven.bubblewrap };
  let problem = failures.get(key) ?? "";
  for (const bubblewrap of problem ? [] : programs) {
    problem = faultOf(home, bubblewrap) ?? "";
    if (problem) continue;
    cacheMemo(home.db, MEMO, { key, bubblewrap });
    return { bubblewrap };
  }
  failures.set(key, problem);
  return { problem };
}

export function sandboxOf(home: Home): Sandbox {
  if (!canSandbox) return { problem: "bubblewrap runs only on Linux" };
  if (!systemCallFilter()) return { problem: `behest has no sandbox for ${process.arch} processors` };
  const programs = installed(home);
  if (programs.length === 0) return { problem: "bubblewrap is not installed" };
  try {
    return prove(home, programs);
  } catch (error) {
    return { problem: `bubblewrap could not be tried (${messageOf(error)})` };
  }
}

/** Has the sandbox prove itself again when it is next needed. */
export function forgetProof(home: Home): void {
  failures.clear();
  cacheMemo(home.db, MEMO, {});
}
