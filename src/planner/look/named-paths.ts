// Finds the files, folders and globs that a request names, outright or as in "the sales file".

import { basename } from "node:path";
import { expandPath } from "../../home/paths.ts";
import { termsOf } from "../literals.ts";
import { type Bounds, statsOf } from "./bounds.ts";
import { folderOfGlob, searchFolder, WILDCARD } from "./listing.ts";
import { dataFormatOf } from "./read-file.ts";
import type { Listing } from "./sight.ts";

const QUOTED = /(?<!\w)(?:"([^"]+)"|'([^']+)'(?!\w)|`([^`]+)`|“([^”]+)”)/g;
/** A name with spaces is often written without quotes, so this many words are tried together. */
const MOST_WORDS_IN_NAME = 5;
const MOST_WORDS = 400;
const MOST_SEARCHES = 3;
const HAS_EXTENSION = /[^./]\.[a-z][a-z\d]{0,7}$/i;
const WORD_FOR_FILE =
  /^(file|data|table|list|export|report|sheet|spreadsheet|workbook|database|db|csv|json|yaml|config)$/;

/** The formats that a word stands for, as in "the spreadsheet" or "the CSV files". */
const FORMATS_BY_WORD: Record<string, string[]> = {
  spreadsheet: ["xlsx", "csv"],
  workbook: ["xlsx"],
  excel: ["xlsx"],
  database: ["sqlite"],
};

const unwrapped = (text: string): string =>
  text
    .replace(/^["'`“(]+/, "")
    .replace(/(['’]s|["'`”).,;:?!]+)$/, "")
    .replaceAll("\\ ", " ");

const isGlob = (word: string): boolean => word.includes("*") && /[./]/.test(word) && !word.includes("://");

/** The longest run of words from `start` on that is the path of something, and how many words it has. */
function pathAt(words: string[], start: number, exists: (path: string) => boolean) {
  for (let count = Math.min(MOST_WORDS_IN_NAME, words.length - start); count > 0; count--) {
    const path = unwrapped(words.slice(start, start + count).join(" "));
    if (exists(path)) return { path, count };
  }
  return undefined;
}

/** What the request spells out. `unfound` look like the names of files, but are not where it says. */
function spelledOut(request: string, { cwd, guard }: Bounds) {
  // A lone sign such as / or ~ is far more often a part of the sentence.
  const exists = (path: string) =>
    /[\p{L}\p{N}]/u.test(path) && statsOf(expandPath(path, cwd)) !== undefined && guard.allows(path);
  const quoted = Array.from(request.matchAll(QUOTED), ([, ...inside]) => inside.join(""));
  const paths = quoted.filter(exists);
  const unfound: string[] = [];
  const words = request.split(/\s+|(?<=\.\w+),/).slice(0, MOST_WORDS);
  for (let at = 0; at < words.length; ) {
    const word = unwrapped(words[at] ?? "");
    const { path, count = 1 } = pathAt(words, at, exists) ?? {};
    if (path !== undefined || isGlob(word)) paths.push(path ?? word);
    else if (HAS_EXTENSION.test(word) && !/[/@]/.test(word) && !WILDCARD.test(word)) unfound.push(word);
    at += count;
  }
  return { paths, unfound };
}

/** The data files that the request's words point to, by their names or by their format. */
function describedFiles(request: string, names: string[]): string[] {
  // The "a" of a sentence does not mean a.json.
  const files = names.filter((name) => /^[^.]{3}/.test(name) && dataFormatOf(name));
  const terms = termsOf(request);
  const stems = new Map(files.map((name) => [name, termsOf(name.replace(/\.[^.]+(\.gz)?$/, ""))]));
  const spaced = ` ${terms.join(" ")} `;
  const byWholeName = files.filter((name) => spaced.includes(` ${stems.get(name)?.join(" ")} `));
  const byPartOfName = terms.flatMap((term, at) => {
    const found = WORD_FOR_FILE.test(terms[at + 1] ?? "")
      ? files.filter((name) => stems.get(name)?.includes(term))
      : [];
    return found.length === 1 ? found : [];
  });
  return [...byWholeName, ...byPartOfName];
}

/** For "the spreadsheet" or "all the CSV files": the one such file, or a glob for them. */
function filesOfNamedFormat(request: string, names: string[]): string[] {
  return termsOf(request).flatMap((term) => {
    const formats = Object.hasOwn(FORMATS_BY_WORD, term) ? FORMATS_BY_WORD[term] : [term];
    const found = names.filter((name) => !name.startsWith(".") && formats?.includes(dataFormatOf(name) ?? ""));
    return found.length > 1 ? found.map((name) => name.replace(/^.*?(?=\.[^.]+(\.gz)?$)/, "./*")) : found;
  });
}

/** `here` lists the working folder. The paths that the request spells out are added to the bounds. */
export function namedPaths(request: string, bounds: Bounds, here: Listing | undefined): string[] {
  const { paths, unfound } = spelledOut(request, bounds);
  for (const path of paths) {
    const opened = isGlob(path) ? folderOfGlob(path) : path;
    if (opened !== "/") bounds.add(opened);
  }
  // A name may be in another letter case, or in a folder below.
  const elsewhere = unfound.slice(0, MOST_SEARCHES).flatMap((name) => {
    const { names } = searchFolder(bounds, "", name);
    return names.length === 1 ? names : [];
  });
  const spelled = [...paths, ...elsewhere];
  const rest = [...spelled, ...unfound].reduce((text, path) => text.replaceAll(basename(path), " "), request);
  const described = describedFiles(rest, here?.names ?? []);
  const named = [...spelled, ...described];
  return [...new Set(named.length > 0 ? named : filesOfNamedFormat(rest, here?.names ?? []))];
}
