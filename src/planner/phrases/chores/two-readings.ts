// Some chores can be read in two ways. This looks at the folder, and says so if the two would give different results.

import { basename, dirname, join, relative } from "node:path";
import { compileGlob } from "../../../builtins/files/glob.ts";
import type { FolderEntry, WorkingFolder } from "../../folder.ts";
import { CASE_QUESTION } from "../letter-case.ts";
import { type Chore, globOf, hasFilters, isChange, mindsNameCase, statedNameCase } from "./chore.ts";

interface Contents {
  chore: Chore;
  folder: WorkingFolder;
  /** All that is in the chore's folder, and what of it has the right type and name, and is empty if it must be. */
  entries: FolderEntry[];
  matches: FolderEntry[];
}

interface Check {
  appliesTo(chore: Chore): boolean;
  /** An entry that the two readings treat differently. */
  findExample(contents: Contents): { path: string } | undefined;
  /** The question that is open, and how a request can answer it. */
  explain(chore: Chore): string;
}

const isTransfer = ({ action }: Chore): boolean => action === "copy" || action === "move";

/** A name with no wildcard is exact, and a pattern with no letters has no case. */
const isPatternOfLetters = (chore: Chore): boolean => [/[*?[{]/, /\p{L}/u].every((it) => it.test(globOf(chore) ?? ""));

/** The entries that have the chore's type and name. */
function matching(entries: FolderEntry[], chore: Chore): FolderEntry[] {
  const glob = compileGlob(globOf(chore) ?? "*", mindsNameCase(chore));
  const isLeftOut = (name: string) => chore.hidden === "not" && name.startsWith(".");
  return entries.filter(
    ({ path, type }) => type === chore.type && glob.matches(basename(path)) && !isLeftOut(basename(path)),
  );
}

const parentsOf = (entries: FolderEntry[]): Set<string> => new Set(entries.map(({ path }) => dirname(path)));

const CHECKS: Check[] = [
  {
    appliesTo: ({ depth }) => depth === undefined,
    findExample: ({ chore, entries, matches }) => (isChange(chore) ? matches : entries).find(({ depth }) => depth > 1),
    explain: () => 'whether subfolders are meant too. Add "recursively" or "but not in subfolders"',
  },
  {
    appliesTo: (chore) =>
      isChange(chore) && chore.depth !== Infinity && !chore.hidden && /^[*?[{]/.test(globOf(chore) ?? "*"),
    findExample: ({ matches }) => matches.find(({ path }) => basename(path).startsWith(".")),
    explain: () => 'whether hidden files are meant too. Add "including hidden ones" or "except hidden ones"',
  },
  {
    appliesTo: ({ hidden, depth }) => hidden === "not" && depth !== 1,
    findExample({ chore, matches }) {
      const foldersOf = (path: string) => relative(chore.path ?? ".", dirname(path)).split("/");
      return matches.find(({ path }) => foldersOf(path).some((name) => name.startsWith(".")));
    },
    explain: () => 'whether what is in a hidden folder counts as hidden. Name a folder, or add "but not in subfolders"',
  },
  {
    // In a shell, *.txt takes in the links with such a name.
    appliesTo: (chore) => isChange(chore) && chore.isBarePattern === true,
    findExample: ({ chore, entries }) => matching(entries, { ...chore, type: "link" })[0],
    explain: () => 'whether links are meant too. Put "files" after the pattern to leave them out',
  },
  {
    appliesTo: (chore) =>
      isChange(chore) && mindsNameCase(chore) && statedNameCase(chore) === undefined && isPatternOfLetters(chore),
    findExample({ chore, entries }) {
      const inThatCase = new Set(matching(entries, chore));
      return matching(entries, { ...chore, nameCaseCounts: false }).find((entry) => !inThatCase.has(entry));
    },
    explain: () => CASE_QUESTION,
  },
  {
    appliesTo: (chore) => isChange(chore) && [chore.above, chore.below].some((size) => size?.decimal !== size?.binary),
    findExample: ({ chore: { above, below }, folder, matches }) =>
      matches.find(({ path, type }) => {
        const bytes = folder.sizeOf(path);
        const differsAbove = above && bytes > above.decimal !== bytes > above.binary;
        const differsBelow = below && bytes < below.decimal !== bytes < below.binary;
        return differsAbove || differsBelow || type === "folder";
      }),
    explain: () => "whether the size counts in 1,000s or in 1,024s. Give it in bytes, or in KiB, MiB or GiB",
  },
  {
    appliesTo: ({ action, type, empty }) => action === "delete" && type === "folder" && empty === true,
    findExample({ chore, entries }) {
      const parents = parentsOf(entries);
      const kept = entries.filter(({ path, type }) => type !== "folder" || parents.has(path));
      const stillFilled = parentsOf(kept);
      return matching(entries, chore).find(({ path }) => parents.has(path) && !stillFilled.has(path));
    },
    explain: () => "whether a folder that holds only empty folders is meant too. Delete such a folder by its name",
  },
  {
    appliesTo: (chore) => isChange(chore) && chore.type === "folder" && chore.action !== "chmod" && !chore.empty,
    findExample({ matches }) {
      const outer = matches.map(({ path }) => `${path}/`);
      // The entries come folder by folder, so one that is inside a match comes straight after a match.
      return matches.find(({ path }, at) => at > 0 && path.startsWith(outer[at - 1] as string));
    },
    explain: () => 'what to do with a folder inside another that is meant. Add "but not in subfolders"',
  },
  {
    appliesTo: (chore) => isChange(chore) && /^[^*]/.test(chore.except ?? ""),
    findExample: ({ chore: { except = "" }, matches }) =>
      matches.some(({ path }) => basename(path) === except) ? undefined : { path: except },
    explain: () => "which file is to be spared, as none has that name",
  },
  {
    appliesTo: (chore) => isTransfer(chore) && !hasFilters(chore) && !chore.isSearch,
    findExample: ({ matches }) => matches.find(({ depth }) => depth > 1),
    explain: () => 'whether it is to keep its folder. Name the folder alone, or say "find … and copy them"',
  },
  {
    appliesTo: isTransfer,
    findExample({ chore: { target = "" }, folder, matches }) {
      const lastOfName = new Map(matches.map((entry) => [basename(entry.path), entry]));
      const isTaken = (name: string) => folder.kindOf(join(target, name)) !== undefined;
      return matches.find((entry) => lastOfName.get(basename(entry.path)) !== entry || isTaken(basename(entry.path)));
    },
    explain: ({ target }) => `which file to keep where two in ${target} would have one name. Narrow the request`,
  },
];

/** Why the chore is not certain, or nothing if it is. Few of its filters are applied, so it errs on the side of doubt. */
export function openQuestion(chore: Chore, folder: WorkingFolder): string | undefined {
  const checks = CHECKS.filter((check) => check.appliesTo(chore));
  if (!checks[0]) return undefined;
  const entries = folder.entriesUnder(chore.path ?? ".", chore.depth);
  if (!entries) return `it cannot look through the whole folder, to tell ${checks[0].explain(chore)}`;

  const matches = matching(entries, chore).filter((entry) => !chore.empty || folder.isEmpty(entry));
  for (const check of checks) {
    const example = check.findExample({ chore, folder, entries, matches });
    if (example) return `for ${example.path} it cannot tell ${check.explain(chore)}`;
  }
  return undefined;
}
