import { basename, isAbsolute, join, relative } from "node:path";
import { expandTilde } from "../../home/paths.ts";
import type { CallWith } from "../builtin.ts";
import { diskOf } from "./disk.ts";
import { compileGlob, type Glob, MATCH_ALL } from "./glob.ts";
import { ignoredIn } from "./ignored.ts";
import { displayPath, type FileType } from "./inspect.ts";
import { pace } from "./pace.ts";
import { PassedOver } from "./passed-over.ts";

export interface WalkEntry {
  /** Absolute. */
  path: string;
  /** From the root of the walk. */
  inner: string;
  type: FileType;
  /** 1 for what is directly in the root, and for a root that is a file. */
  depth: number;
}

export interface WalkOptions {
  /** Left out, the walk passes over .git and ignored folders. With true it enters them; with false it also passes over ignored files. */
  include_ignored?: boolean;
  /** It only filters what the walk meets, so no pattern can lead outside the root. */
  glob?: string;
  glob_case?: boolean;
  /** The walk goes no deeper than this. */
  max_depth?: number;
  /** Fails on a folder that cannot be read, where the default is to give a notice. */
  strict?: boolean;
}

/** An entry that is still to be visited, with what git ignores in the repository that holds it. */
type Pending = WalkEntry & { name: string; ignored: Set<string> };

/** Everything under a folder in name order, or a file alone. Links are reported and never followed. */
export async function* walk(call: CallWith, root: string, options: WalkOptions = {}): AsyncGenerator<WalkEntry> {
  const { include_ignored: includeIgnored, max_depth: maxDepth = Infinity, strict } = options;
  const glob = globFor(call, root, options);
  const disk = diskOf(call);
  const rootType = disk.stat(root).type;
  if (rootType !== "folder") {
    if (glob.matches(basename(root))) yield { path: root, inner: basename(root), type: rootType, depth: 1 };
    return;
  }

  const passedOver = new PassedOver(call);
  const stack: Pending[] = [];

  async function enter(folder: string, prefix: string, depth: number, inherited?: Set<string>): Promise<void> {
    await pace(call.signal);
    let entries: ReturnType<typeof disk.readFolder> = [];
    try {
      entries = disk.readFolder(folder);
    } catch (error) {
      if (strict || folder === root) throw error;
      passedOver.add("folders that cannot be read", folder);
    }
    // Each repository that is met on the way has its own rules.
    const hasOwnRules = !inherited || entries.some(({ name }) => name === ".git");
    const ignored =
      hasOwnRules && !includeIgnored
        ? await ignoredIn(call, folder, includeIgnored === false)
        : (inherited ?? new Set<string>());
    const parent = join(folder, "/");
    for (const { name, type } of entries.reverse()) {
      stack.push({ path: parent + name, inner: prefix + name, type, depth, name, ignored });
    }
  }

  await enter(root, "", 1);
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { path, inner, type, depth, name, ignored } = next;
    const isFolder = type === "folder";
    const isMatch = glob.matches(inner);
    const mayHoldMatches = isFolder && depth < maxDepth && glob.reachesInto(inner);
    if (!isMatch && !mayHoldMatches) continue;
    if (isFolder && !call.session.guard.allows(path)) {
      passedOver.add("folders that the policy closes", path);
      continue;
    }

    const isIgnored = !includeIgnored && (name === ".git" || ignored.has(path));
    const globCanOverride = isFolder && includeIgnored === undefined;
    if (isIgnored && !(globCanOverride && glob.goesThrough(name))) {
      if (globCanOverride && isMatch && glob.asksForNames) yield next;
      // Nobody expects a search to look into .git, but an archive without it lacks the history.
      if (name !== ".git" || strict) passedOver.add("what git ignores (`include_ignored` takes it in)", path);
      continue;
    }
    if (isMatch) yield next;
    if (mayHoldMatches) await enter(path, `${inner}/`, depth + 1, ignored);
  }
  passedOver.report();
}

function globFor(call: CallWith, root: string, { glob, glob_case: matchCase }: WalkOptions): Glob {
  if (!glob) return MATCH_ALL;
  const expanded = glob.startsWith("~/") ? expandTilde(glob) : glob;
  const fromRoot = isAbsolute(expanded) ? `./${relative(root, expanded)}` : expanded;
  if (fromRoot.split("/").includes("..")) {
    call.log("notice", `The glob ${glob} leads outside ${displayPath(call, root)}: name that folder as \`path\`.`);
  }
  return compileGlob(fromRoot, matchCase);
}
