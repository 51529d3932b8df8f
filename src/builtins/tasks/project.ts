// Finds the project that a folder is in, and gathers the tasks of its files.
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { isCredentialFile } from "../../secrets/credential-files.ts";
import { credentialsInSettings } from "../../secrets/find.ts";
import type { CallWith } from "../builtin.ts";
import { displayPath, readFolder } from "../files/inspect.ts";
import { readJustfile } from "./justfile.ts";
import { readMakefile } from "./makefile.ts";
import { readPackageJson } from "./package-json.ts";
import { addVariable, type Definition, type Source, type TaskFile } from "./task.ts";

export type ProjectCall = Pick<CallWith<{ from?: Source; cwd?: string }>, "args" | "session" | "log">;

/** For each kind of file, its names in the order in which its own tool prefers them. */
const SOURCES: Record<Source, { names: RegExp[]; read(text: string, path: string): TaskFile }> = {
  "package.json": { names: [/^package\.json$/], read: readPackageJson },
  Makefile: { names: [/^GNUmakefile$/, /^makefile$/, /^Makefile$/], read: readMakefile },
  justfile: { names: [/^\.?justfile$/i], read: readJustfile },
};

/** The tasks of one file and of those that it takes in. */
export interface TaskSet {
  from: Source;
  /** The file itself comes first. */
  paths: [string, ...string[]];
  tasks: Map<string, Definition>;
  variables: TaskFile["variables"];
  /** What it takes in that could not be read, and that may define more tasks. */
  unread: string[];
}

/** A folder and those above it, as far as its repository's root and the policy go. The user's own folder is no project. */
export function foldersUpFrom(call: ProjectCall, folder: string): string[] {
  const parent = dirname(folder);
  const isTop = parent === folder || parent === homedir() || existsSync(join(folder, ".git"));
  return isTop || !call.session.guard.allows(parent) ? [folder] : [folder, ...foldersUpFrom(call, parent)];
}

const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** The sets of the nearest folder that has any. */
export function findTaskSets(call: ProjectCall): TaskSet[] {
  const { args, session } = call;
  const wanted = args.from ? [args.from] : (Object.keys(SOURCES) as Source[]);
  for (const folder of foldersUpFrom(call, session.guard.path(args.cwd ?? "."))) {
    const present = readFolder(folder).map(({ name }) => name);
    const sets = wanted.flatMap((from) => {
      const names = SOURCES[from].names.flatMap((pattern) => present.filter((name) => pattern.test(name)));
      const path = names.map((name) => join(folder, name)).find(isFile);
      return path ? readSet(call, from, session.guard.path(path)) : [];
    });
    if (sets.length > 0) return sets;
  }
  throw new CallFailure(`There is no ${wanted.join(" or ")} in this folder or its project.`, {
    suggestion: "Go to the project's folder, or give it as `cwd`.",
  });
}

function readSet(call: ProjectCall, from: Source, first: string): TaskSet {
  const set: TaskSet = { from, paths: [first], tasks: new Map(), variables: new Map(), unread: [] };
  const all: TaskFile = { definitions: [], variables: set.variables, includes: [] };
  // The list grows as the files that are taken in come to light.
  for (const path of set.paths) {
    const text = readFileSync(path, "utf8").replace(/^\ufeff/, "");
    // Only single words are masked, so that a file cannot hide a command from its preview by calling that a password.
    const keys = credentialsInSettings(text).filter(([, value]) => /^[\w+=-]+$/.test(value));
    call.session.secrets.learn(keys, "data");
    const { definitions, variables, includes } = SOURCES[from].read(text, path);
    for (const definition of definitions) addDefinition(set, definition);
    for (const [name, lines] of variables) for (const line of lines) addVariable(all, name, line);
    for (const name of includes) {
      // make takes a path from the folder that it runs in, and just from the file that names it.
      const included = resolve(dirname(from === "Makefile" ? first : path), name);
      const isComputed = /[$*?]/.test(name);
      if (isComputed || !call.session.guard.allows(included)) set.unread.push(name);
      else if (isFile(included) && !isCredentialFile(included) && !set.paths.includes(included))
        set.paths.push(included);
    }
  }
  return set;
}

/** A target may have several rules, and a recipe one form for each system. */
function addDefinition({ tasks }: TaskSet, definition: Definition): void {
  const known = tasks.get(definition.name);
  if (!known) return void tasks.set(definition.name, definition);
  known.description ??= definition.description;
  known.lines.push(...definition.lines);
  known.before.push(...definition.before);
  known.after.push(...definition.after);
}

export const fileOf = (call: ProjectCall, { paths }: TaskSet): string => displayPath(call as CallWith, paths[0]);
