// Writes out an order that names a file apart from its folder.

import { join } from "node:path";
import type { WorkingFolder } from "../folder.ts";
import { isSeparator, quotedToken, type Token } from "./tokens.ts";

/** Splits "a.log in the logs folder" into what is named and the folder, if there is such a folder. */
function splitFolder(folder: WorkingFolder, words: Token[]): { named: Token[]; place?: string } {
  const at = words.findIndex(({ concept }) => concept === "in" || concept === "from");
  const [place, another] = words.slice(at + 1).filter(({ concept }) => concept !== "the" && concept !== "folder");
  const isFolder = at > 0 && place !== undefined && !another && folder.kindOf(place.text) === "folder";
  return isFolder ? { named: words.slice(0, at), place: place.text } : { named: words };
}

function expandClause(folder: WorkingFolder, clause: Token[]): Token[] {
  const start = clause.findIndex(({ concept }) => concept !== "please");
  const [verb, ...rest] = clause.slice(start);
  if (!verb || verb.ending || !/^(delete|move|copy)$/.test(verb.concept)) return clause;
  const courtesies = clause.slice(0, start);
  const to = rest.findIndex(({ concept }) => concept === "to");
  const [object, target] = to < 0 ? [rest, []] : [rest.slice(0, to), rest.slice(to)];
  const { named, place } = splitFolder(folder, object);

  const [name, another] = named.filter(({ concept }) => concept !== "the" && concept !== "file");
  if (!place || !name || another || !/\w\.\w+$/.test(name.text)) return clause;
  const path = join(place, name.text);
  return folder.kindOf(path) === "file" ? [...courtesies, verb, quotedToken(path), ...target] : clause;
}

/** "Delete a.log in logs" becomes "delete logs/a.log". */
export function expandShorthands(folder: WorkingFolder, tokens: Token[]): Token[] {
  // Only a request of one clause is taken. In "delete a.log and b.log in logs", it is not clear where a.log is.
  return tokens.some(isSeparator) ? tokens : expandClause(folder, tokens);
}
