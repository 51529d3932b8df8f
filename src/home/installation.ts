// How this copy of behest was installed, and so which commands update it or add a package to it.
// behest is on no registry, where its name may be a stranger's. So no command here names it as a package.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve, sep } from "node:path";
import { optionalDependencies, peerDependencies } from "../../package.json" with { type: "json" };
import { quoteWord } from "../core/text.ts";
import { packageFile } from "./files.ts";

export interface Installation {
  /** A `link` is a clone that npm has linked into its prefix. A `folder` is the source with no git history. */
  kind: "clone" | "link" | "folder" | "tarball" | "git";
  folder: string;
  /** npm's prefix, if it is installed globally. */
  prefix?: string;
  /** The project that has it as a dependency. */
  project?: string;
  git_url?: string;
  commit?: string;
}

/** `command` is the path that behest was started by. */
export function findInstallation(folder = packageFile(), command = process.argv[1] ?? folder): Installation {
  const [holder = folder] = folder.split(`${sep}node_modules${sep}`);
  if (holder === folder) {
    if (!existsSync(join(folder, ".git"))) return { kind: "folder", folder };
    return { kind: resolve(command).startsWith(folder + sep) ? "clone" : "link", folder };
  }
  const isGlobal = basename(holder) === "lib" && !existsSync(join(holder, "package.json"));
  const place = isGlobal ? { prefix: dirname(holder) } : { project: holder };
  // scripts/prepare.mjs writes this file.
  const origin = join(folder, "git-url.txt");
  if (!existsSync(origin)) return { kind: "tarball", folder, ...place };
  const [git_url, commit] = readFileSync(origin, "utf8").trim().split("#");
  return { kind: "git", folder, ...place, git_url, commit };
}

const commandLine = (...words: string[]): string => words.map(quoteWord).join(" ");

/** The flags that have npm install beside this copy. The prefix is named, since the npm on PATH may have another. */
function destination({ folder, prefix, project }: Installation): string[] {
  if (prefix) return ["--global", "--prefix", prefix];
  // A clone's own files stay as they are, and its .npmrc would keep an error from being shown.
  return project ? ["--prefix", project] : ["--prefix", folder, "--no-save", "--loglevel=error"];
}

/** The command that installs these optional packages, in the versions that behest works with, where it finds them. */
export function commandToAdd(names: string[], installation = findInstallation()): string {
  const versions: Record<string, string> = { ...peerDependencies, ...optionalDependencies };
  const packages = names.map((name) => `${name}@${versions[name]}`);
  return commandLine("npm", "install", ...destination(installation), "--include=optional", ...packages);
}

/** Stands for the file that the user has to get first. As a path, it cannot be read as a package's name. */
export const NEW_TARBALL = "./behest-NEW.tgz";

/** npm 12 runs no package's build and takes nothing from git unless it is told to. Older versions ignore those flags. */
function commandToReinstall(installation: Installation): string {
  const { prefix, git_url } = installation;
  // A project allows scripts in its own package.json, and npm refuses the flag there.
  const forSqlite = prefix ? ["--allow-scripts=better-sqlite3"] : [];
  const install = commandLine("npm", "install", ...destination(installation), ...forSqlite);
  if (!git_url) return `${install} ${NEW_TARBALL}`;
  const source = quoteWord(git_url);
  if (!prefix) return `${install} --allow-git=root ${source}`;
  // npm 10 and 11 cannot install from git over a global copy, so the package is made first.
  return `(cd "$(mktemp -d)" && npm pack --loglevel=error --allow-git=all ${source} && ${install} ./*.tgz)`;
}

export function commandToUpgrade(installation: Installation): string {
  const { kind, folder } = installation;
  if (kind === "tarball" || kind === "git") return commandToReinstall(installation);
  const pull = kind === "folder" ? [] : ["git pull --ff-only"];
  return [commandLine("cd", folder), ...pull, "npm install --no-save --loglevel=error"].join(" && ");
}

/** Advice for an addon that is missing, as after an install that ran no scripts, or that is for another Node. */
export function howToBuildSqlite(): string {
  const searched = createRequire(packageFile("package.json")).resolve.paths("better-sqlite3") ?? [];
  const sqlite = searched.map((folder) => join(folder, "better-sqlite3")).find(existsSync);
  if (!sqlite) return `Install behest again, with \`${commandToUpgrade(findInstallation())}\`.`;
  // Unlike `npm rebuild`, this works for every kind of install, whichever scripts npm is set to allow.
  const command = commandLine("npm", "run", "install", "--prefix", sqlite);
  return `Run \`${command}\`. On Node 20, or with no way to GitHub, that compiles it, and needs g++, make and python3.`;
}
