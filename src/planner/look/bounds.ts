// Where a look may go: the working folder and the paths that the request names, as far as the policy allows.

import { type Stats, statSync } from "node:fs";
import type { Catalog } from "../../catalog/catalog.ts";
import { expandPath, isInside, realPath } from "../../home/paths.ts";
import type { Step } from "../../plan/step.ts";
import { Guard } from "../../policy/guard.ts";
import type { Requester } from "../../policy/roles.ts";
import { judgeByRules } from "../../policy/verdict.ts";
import { isCredentialFile, isCredentialFolder } from "../../secrets/credential-files.ts";

export type Looker = Requester & { catalog: Catalog };

/** The two obstacles that a model is told of. What is out of bounds is never said to exist or not to. */
export const CLOSED = "closed to looking";
export const MISSING = "does not exist";

export type Place = { real: string; stats: Stats } | { obstacle: string };

export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A look gives away part of what a step would, so it needs the right to run that step with nobody asked. */
function mayRun(requester: Looker, use: string): boolean {
  const step: Step = { id: "look", kind: "call", use, effect: "read", needs: [] };
  const { catalog, actor } = requester;
  return catalog.get(use) !== undefined && judgeByRules(requester, { steps: [step], actor }).action === "allow";
}

export class Bounds {
  readonly cwd: string;
  readonly guard: Guard;
  readonly #roots: string[];
  readonly #home: string;
  readonly #mayList: boolean;
  readonly #mayRead: boolean;

  constructor(requester: Looker, cwd: string) {
    const { home, actor, root } = requester;
    this.cwd = cwd;
    this.guard = new Guard({ home, actor, root, cwd });
    this.#roots = [realPath(cwd)];
    this.#home = realPath(home.path);
    this.#mayList = mayRun(requester, "fs.list");
    this.#mayRead = mayRun(requester, "data.read") && mayRun(requester, "fs.read");
  }

  /** Takes in a path that the request names, with all that is under it. */
  add(path: string): void {
    this.#roots.push(realPath(expandPath(path, this.cwd)));
  }

  /** The file or folder at a path, with its links followed, if it may be looked at. */
  find(path: string): Place {
    if (path.includes("\0") || !this.guard.allows(path)) return { obstacle: CLOSED };
    const full = expandPath(path, this.cwd);
    const real = realPath(full);
    // behest's own home holds tokens, and the log of every job.
    if (!this.#roots.some((root) => isInside(root, real)) || isInside(this.#home, real)) return { obstacle: CLOSED };
    const stats = statsOf(real);
    if (!stats) return { obstacle: MISSING };
    if (stats.isDirectory()) return this.#mayList && !isCredentialFolder(real) ? { real, stats } : { obstacle: CLOSED };
    // Opening a pipe or a device could wait for ever, or use up what a step is to read. The files of /proc have no size.
    if (!stats.isFile()) return { obstacle: "a pipe or a device" };
    if (!this.#mayRead) return { obstacle: CLOSED };
    if (stats.size === 0) return { obstacle: "empty" };
    return isCredentialFile(full) ? { obstacle: CLOSED } : { real, stats };
  }
}
