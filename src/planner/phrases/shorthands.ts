// Writes out the orders that act on a folder's files without saying how to find them, as a shell would read them.

import { join } from "node:path";
import type { WorkingFolder } from "../folder.ts";
import { isSeparator, quotedToken, type Token, tokenize } from "./tokens.ts";

/** A pattern for files of one type, such as *.log or logs/app-*.log. It captures the folder and the name. */
const FILE_PATTERN = /^([\w./-]+\/)?(\*\.\w+|[\w.-]+\*[\w-]*\.\w+)$/;

const isFiller = ({ concept }: Token): boolean => concept === "the" || concept === "all";

/** Splits "a.log in the logs folder" into what is named and the folder, if there is such a folder. */
function splitFolder(folder: WorkingFolder, words: Token[]): { named: Token[]; place?: string } {
  const at = words.findIndex(({ concept }) => concept === "in" || concept === "from");
  const [place, another] = words.slice(at + 1).filter(({ concept }) => concept !== "the" && concept !== "folder");
  const isFolder = at > 0 && place !== undefined && !another && folder.kindOf(place.text) === "folder";
  return isFolder ? { named: words.slice(0, at), place: place.text } : { named: words };
}

/** The clause that finds the files which some words name. Like a shell, it takes no hidden file and no subfolder. */
function findingClause(folder: WorkingFolder, named: Token[], place: string | undefined): Token[] | undefined {
  const [first, second, third] = named.filter((token) => !isFiller(token));
  if (!first || first.quoted || third || (second && second.concept !== "file")) return undefined;
  // Where a folder holds anything else, "the files in it" may or may not mean that too.
  if (first.concept === "file" && first.ending === "s" && !second && place && folder.holdsOnlyPlainFiles(place)) {
    return [...tokenize("list the files in"), quotedToken(place)];
  }
  const [, within = "", name] = FILE_PATTERN.exec(first.text) ?? [];
  const path = join(place ?? ".", within || ".");
  if (!name || folder.kindOf(path) !== "folder") return undefined;
  const glob = quotedToken(`./${name.replace(/^\*/, "[!.]*")}`);
  return [...tokenize("find files matching"), glob, ...(path === "." ? [] : [...tokenize("in"), quotedToken(path)])];
}

function expandClause(folder: WorkingFolder, clause: Token[]): Token[] {
  const start = clause.findIndex(({ concept }) => concept !== "please");
  const [verb, ...rest] = clause.slice(start);
  if (!verb || verb.ending || !/^(delete|move|copy)$/.test(verb.concept)) return clause;
  const courtesies = clause.slice(0, start);
  const to = rest.findIndex(({ concept }) => concept === "to");
  const [object, target] = to < 0 ? [rest, []] : [rest.slice(0, to), rest.slice(to)];
  const { named, place } = splitFolder(folder, object);

  const finding = findingClause(folder, named, place);
  if (finding) return [...courtesies, ...finding, ...tokenize("and"), verb, ...tokenize("them"), ...target];
  const [name, another] = named.filter(({ concept }) => concept !== "the" && concept !== "file");
  if (!place || !name || another || !/\w\.\w+$/.test(name.text)) return clause;
  const path = join(place, name.text);
  return folder.kindOf(path) === "file" ? [...courtesies, verb, quotedToken(path), ...target] : clause;
}

/** "Delete *.log in logs" becomes "find … in logs and delete them", and "delete a.log in logs" "delete logs/a.log". */
export function expandShorthands(folder: WorkingFolder, tokens: Token[]): Token[] {
  // Only a request of one clause is taken. In "delete a.log and b.log in logs", it is not clear where a.log is.
  return tokens.some(isSeparator) ? tokens : expandClause(folder, tokens);
}
