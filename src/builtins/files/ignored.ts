import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { decodeName, osPath } from "../../home/file-names.ts";
import { realPath } from "../../home/paths.ts";
import { findProgram } from "../../platform/programs.ts";
import type { CallWith } from "../builtin.ts";
import { tryGit } from "../git/run.ts";

/** Starting git only to hear that there is no repository would take longer than a small search. */
function mayBeInRepository(call: CallWith, folder: string): boolean {
  if (existsSync(join(folder, ".git"))) return true;
  return folder === dirname(folder)
    ? "GIT_DIR" in call.session.home.inherited
    : mayBeInRepository(call, dirname(folder));
}

/**
 * The absolute paths under a folder that git ignores: its ignored folders, and with `filesToo` its ignored files.
 * Outside a repository, and inside a folder that is itself ignored, there are none.
 */
export async function ignoredIn(call: CallWith, folder: string, filesToo: boolean): Promise<Set<string>> {
  // In a preview, the folder may be one that an earlier step is still to make.
  const canStartIn = typeof osPath(folder) === "string" && existsSync(folder);
  const canAskGit =
    canStartIn && mayBeInRepository(call, realPath(folder)) && findProgram("git", call.session.home.inherited);
  if (!canAskGit) return new Set();
  const namesFrom = async (args: string[], input?: Buffer) => {
    const { stdout } = await tryGit(call, args, { cwd: folder, input });
    return decodeName(stdout).split("\0").filter(Boolean);
  };
  const absolute = (names: string[]) => new Set(names.map((name) => join(folder, name.replace(/\/$/, ""))));

  const listed = await namesFrom(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  if (filesToo) return absolute(listed.includes("./") ? [] : listed);

  // git also lists a folder that merely holds nothing but ignored files, such as logs/ under the rule *.log.
  const candidates = listed.filter((name) => name.endsWith("/") && name !== "./");
  if (candidates.length === 0) return new Set();
  const question = candidates.map((name) => `./${name.slice(0, -1)}\0`).join("");
  return absolute(await namesFrom(["check-ignore", "-z", "--stdin"], Buffer.from(osPath(question))));
}
