// A project is a folder with a `.behest/` in it. This finds the project of a folder, and keeps what the user has trusted
// of it. That record lives in the user's home, so nothing in a repository can claim to be trusted.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { BehestError, type Fault } from "../core/errors.ts";
import { parseJson } from "../core/value.ts";
import { readText } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import { homePath } from "../home/location.ts";
import { foldersAbove, realPath } from "../home/paths.ts";
import { PROJECT_FOLDER } from "../policy/project-folders.ts";

/** What a person has agreed to load. Plans are not listed, because they are judged each time that they run. */
export interface Trust {
  root: string;
  by: string;
  at: string;
  /** The digest of each manifest, by its path from `.behest/`. */
  manifests: Record<string, string>;
  sources: TrustedSource[];
  /** The address of each remote MCP server, by name, for `mcp login`. */
  servers?: Record<string, string>;
}

export interface TrustedSource {
  kind: string;
  name: string;
  /** Covers its entry in `sources.yaml`, and the files at `local`. */
  digest: string;
  /** The file or folder on this machine that it was imported from, if any. */
  local?: string;
}

export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

export class Project {
  readonly #state: string;

  /** `root` is the real path of the folder that holds `.behest/`. */
  constructor(
    home: Home,
    readonly root: string,
  ) {
    this.#state = home.file("projects", sha256(root).slice(0, 24));
  }

  /** A path in the project's `.behest/`. */
  file(...parts: string[]): string {
    return join(this.root, PROJECT_FOLDER, ...parts);
  }

  /** A path in the folder that the home keeps for this project. */
  stateFile(...parts: string[]): string {
    return join(this.#state, ...parts);
  }

  readTrust(): Trust | undefined {
    const file = this.stateFile("trust.json");
    return existsSync(file) ? parseJson<Trust>(readText(file)) : undefined;
  }
}

/** A home has the same name as a project's folder. The one in use has a database, and so has any other that was used. */
export const isHome = (folder: string): boolean =>
  existsSync(join(folder, "behest.db")) || realPath(folder) === realPath(homePath({}));

/** The nearest project in or above a folder. */
export function findProject(home: Home, folder: string): Project | undefined {
  const root = foldersAbove(realPath(folder)).find((above) => {
    const candidate = join(above, PROJECT_FOLDER);
    // With the slash, only a folder exists.
    return existsSync(candidate + sep) && !isHome(candidate);
  });
  return root === undefined ? undefined : new Project(home, root);
}

export function requireProject(home: Home, folder: string): Project {
  const project = findProject(home, folder);
  if (project) return project;
  throw new BehestError("resource_not_found", `There is no ${PROJECT_FOLDER}/ folder in or above ${folder}.`, {
    suggestion: `To start a project, make ${PROJECT_FOLDER}/plans/ at the top of your repository.`,
  });
}

/** The fault of a manifest or a source that is not as it was trusted. */
export type UntrustedFault = Fault & { untrusted?: true };

/** What to tell someone who misses a capability, if a lack of trust may be why. `faults` are a trusted project's. */
export function trustAdvice({ root }: Project, faults: UntrustedFault[] | undefined): string | undefined {
  if (!faults) return `The project in ${root} is not trusted, so nothing in it is loaded. Run \`behest trust\` there.`;
  if (!faults.some(({ untrusted }) => untrusted)) return undefined;
  return `A manifest or source of the project in ${root} is new or has changed. Run \`behest trust\` there.`;
}
