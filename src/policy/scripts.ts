// What the policy says of `script.read` and `script.change`. The sandbox that holds them to it is in sandbox/.

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { sep } from "node:path";
import { BehestError } from "../core/errors.ts";
import { type Fields, own } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import { isInside, realPath } from "../home/paths.ts";
import type { Capability } from "../plan/capability.ts";
import type { Effect } from "../plan/effect.ts";
import { sandboxOf } from "./sandbox/proof.ts";

const INTERPRETERS = { bash: "bash", python: "python3", node: "node" };
/** What is in these folders says which programs git and behest start. */
const PROTECTED_FOLDERS = [".git", ".behest"];

type Builtin = Pick<Capability, "builtin">;

export const isScript = ({ builtin }: Builtin): boolean => builtin === "script.read" || builtin === "script.change";

/** The program that runs a script with these arguments, if its language is known yet. */
export const interpreterOf = ({ language }: Fields): string | undefined => own(INTERPRETERS, String(language));

/** The effect that a script has in place of its manifest's, on a machine where nothing would enforce that. */
export const unenforcedEffect = (home: Home, capability: Builtin): Effect | undefined =>
  isScript(capability) && sandboxOf(home).problem ? "unknown" : undefined;

export const holdsHome = (folder: string): boolean => isInside(realPath(folder), realPath(homedir()));

/** Why a person must be asked about a call of this capability in this folder, whatever the rules allow. */
export function whyScriptAsks(home: Home, capability: Capability, cwd: string): string | undefined {
  if (!isScript(capability)) return undefined;
  const { problem } = sandboxOf(home);
  if (problem) return `${capability.id} would run with no sandbox, and could do all that you can, because ${problem}`;
  return holdsHome(cwd) ? `${capability.id} could read your whole home folder` : undefined;
}

/** Whether a script may change this absolute path only once a person has seen that. An agent's never may. */
export const isProtected = (path: string): boolean =>
  path
    .toLowerCase()
    .split(sep)
    .some((name) => PROTECTED_FOLDERS.includes(name));

/** What this file needs of a `Guard`. */
interface Limits {
  folders: readonly string[] | undefined;
  allows(path: string): boolean;
  path(path: string): string;
  program(program: string): void;
}

/** The folders that a script sees: the working folder, or else those in it that the policy allows. There is at least one. */
export function foldersForScript(guard: Limits, { home, cwd }: { home: Home; cwd: string }): string[] {
  const folder = realPath(cwd);
  if (isInside(realPath(home.path), folder)) {
    throw new BehestError("denied", `${cwd} is in behest's home, which no script can see.`, {
      suggestion: "Run it in another folder.",
    });
  }
  if (guard.allows(folder)) return [folder];
  const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const allowed = [...new Set(guard.folders)].filter((path) => isInside(folder, path) && isFolder(path));
  const outermost = allowed.filter((path) => !allowed.some((other) => other !== path && isInside(other, path)));
  // With none, the guard throws, and says why.
  return outermost.length > 0 ? outermost : [guard.path(folder)];
}

/** Throws unless the policy allows a script's interpreter, and lets it see something. */
export function checkScript(guard: Limits, job: { home: Home; cwd: string }, args: Fields): void {
  foldersForScript(guard, job);
  const interpreter = interpreterOf(args);
  // The language `python` is run by python3, and the policy may list either name.
  const isListed = job.home.config.policy?.programs?.includes(String(args.language));
  if (interpreter && !isListed) guard.program(interpreter);
}
