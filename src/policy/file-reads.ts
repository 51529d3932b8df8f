// Which files a call would read the content of, as far as its arguments tell.

import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { type Fields, own, textsIn } from "../core/value.ts";
import { expandPath } from "../home/paths.ts";
import type { Capability } from "../plan/capability.ts";
import { soleInput } from "../plan/fill-templates.ts";
import { withFormat } from "../plan/formatted-arguments.ts";
import { isCredentialFile, isCredentialPath } from "../secrets/credential-files.ts";

/** The built-ins that take a path and give away nothing of what is in it. */
const READS_NO_CONTENT =
  /^(fs\.(list|find|info|sizes|write|append|mkdir|remove|chmod)|sys\.disk|git\.status|data\.write|http\.download)$/;
/** The built-ins that take all of a folder from one of their inputs. The other input is where it goes. */
const SOURCE_INPUT: Record<string, string> = {
  "fs.copy": "from",
  "fs.move": "from",
  "fs.archive": "path",
  "fs.archiveFiles": "paths",
  "fs.link": "target",
};
/** These hold others' files, among them keys for tests, and would make the search slow. */
const PASSED_OVER = ["node_modules", ".git", "site-packages"];
const LONGEST_PATH = 1024;

export interface FileRead {
  /** Absolute. */
  path: string;
  /** What becomes of the files in it, if it is a folder. A search passes over credential files by itself. */
  folder?: "taken" | "moved";
}

/** A program or a tool may open any argument as a file, whether or not its manifest calls that a path. */
function unmarkedPaths({ inputs, exec }: Capability, args: Fields, jobFolder: string): FileRead[] {
  const ownFolder = args[soleInput(exec?.cwd) ?? ""];
  const cwd = typeof ownFolder === "string" ? expandPath(ownFolder, jobFolder) : jobFolder;
  const words = Object.entries(args).flatMap(([name, value]) => {
    const texts = [...textsIn(value)].filter((text) => text.length <= LONGEST_PATH);
    // Raw arguments may be a script, or an option such as `--file=PATH`.
    return own(inputs, name)?.raw ? texts.flatMap((text) => [text, ...text.split(/[\s"'=@<>|;&()]+/)]) : texts;
  });
  const paths = words.filter((word) => word && !word.includes("\0")).map((word) => expandPath(word, cwd));
  // Few words name a file, and the patterns of credentials' paths are slow to compile.
  const files = paths.filter((path) => existsSync(path) && kindOf(path) === "file");
  return files.filter(isCredentialPath).map((path) => ({ path }));
}

export function fileReadsOf(capability: Capability, args: Fields, cwd: string): FileRead[] {
  const { inputs, builtin = "", exec, mcp, steps } = capability;
  // The steps of a named plan are looked at one by one.
  if (steps || READS_NO_CONTENT.test(builtin)) return [];
  const source = own(SOURCE_INPUT, builtin);
  const marked = Object.entries(args).flatMap(([name, value]): FileRead[] => {
    if (source !== undefined && name !== source) return [];
    // A program such as diff, given a folder in place of a file, reads what is in it.
    const takesFolder = source !== undefined || (!builtin && own(inputs, name)?.kind === "file");
    const folder = builtin === "fs.move" ? "moved" : takesFolder ? "taken" : undefined;
    return withFormat(inputs, { [name]: value }, "path").map((path) => ({ path: expandPath(path, cwd), folder }));
  });
  return exec || mcp ? [...marked, ...unmarkedPaths(capability, args, cwd)] : marked;
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    const stats = statSync(path);
    return stats.isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

function* filesUnder(folder: string): Generator<string> {
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    // The step itself reports a folder that cannot be read.
    return;
  }
  for (const entry of entries) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) yield path;
    else if (!PASSED_OVER.includes(entry.name)) yield* filesUnder(path);
  }
}

/** The credential files that a read comes to. They are found one at a time, so a caller can stop at the first. */
export function* credentialFilesOf({ path, folder }: FileRead): Generator<string> {
  if (isCredentialFile(path)) yield path;
  else if (folder && kindOf(path) === "folder") {
    for (const file of filesUnder(path)) {
      // A moved .env is still known for what it is, but .kube/config in another folder is not.
      const staysKnown = folder === "moved" && isCredentialPath(`/${basename(file)}`);
      if (!staysKnown && isCredentialFile(file)) yield file;
    }
  }
}
