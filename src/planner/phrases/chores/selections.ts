// The wordings that say which files are meant: "all hidden | .log files | under logs | older than 30 days".

import { basename, dirname } from "node:path";
import type { Chore, Size } from "./chore.ts";
import { wording } from "./wording.ts";

export const FOLDER = "(folder|directory|dir)";
export const FOLDERS = "(folders|directories|dirs)";
const SUBFOLDERS = `(sub ${FOLDERS}|subfolders|sub-folders|subdirectories|sub-directories|subdirs|sub-dirs)`;
const ITS_SUBFOLDERS = `(all|any)? of? (its|it 's|the|their)? ${SUBFOLDERS}`;
const HERE = `((the? (current working?|working|present)|this) ${FOLDER})`;
const IN = "(located|residing|present|found|stored|contained)? (in|inside of?|within|from|of)";
const UNDER =
  "(located|residing|present|found|stored)? (under|underneath|below|beneath|throughout|anywhere in|in and below)";
const TREE = `(${FOLDER}? (tree|hierarchy))`;
/** What may join a further condition on. */
const THAT = "(and|but)? (that|which)?";
const THAT_ARE = `${THAT} (is|are|was|were|(has|have) been)?`;
const HAVING = `(${THAT} (has|have)|and? (with|having))`;
const NAMES = "(name[s]|filename[s]|file name[s])";
const WHOSE_NAMES = `(and? whose|${HAVING} (a|the)?) ${NAMES} (that|which)?`;
const SIZED = `(${THAT_ARE}|(${HAVING}|${THAT_ARE} of) a? file? size[s] of?|and? whose size[s] (is|are))`;
const CHANGED = "last? (modified|changed|edited|updated)";
const NOT = `${THAT} ((is|are|was|were|has|have)? not|hasn't|haven't|weren't|aren't) been?`;
const CONTAINING = `${THAT} (contain[s]|containing|mention[s]|mentioning)`;
export const THE_TEXT = "(the? (word|string|text|phrase|term|keyword))";
export const IGNORING_CASE =
  "(case-insensitive[ly]|case insensitive[ly]|(ignoring|ignore|regardless of) the? case|in any letter? case)";
const PERMISSIONS = "(permission[s]|mode)";

const EVERY_LEVEL: Chore = { depth: Infinity };

const plusBytes = ({ decimal, binary }: Size, bytes: number): Size => ({
  decimal: decimal + bytes,
  binary: binary + bytes,
});

/** *.log is an extension, so that "whose names start with app" can be added to it. */
function named(pattern: string): Chore {
  const [, extension] = /^\*\.([\w.]+)$/.exec(pattern) ?? [];
  return extension ? { extension } : { name: pattern };
}

export const RANKS = {
  largest: "(largest|biggest)",
  smallest: "smallest",
  newest: "(newest|latest|most recent|most recently (modified|changed|edited|updated))",
  oldest: "(oldest|least recently (modified|changed|edited|updated))",
};

const DESCENDING = "(in? (descending|decreasing) order?)";
const ASCENDING = "(in? (ascending|increasing) order?)";
const BY_DATE = "by (date|last? modification (time|date))";
const ORDERS = {
  path: "by (name|path|file name?|filename)|alphabetically|in alphabetical order",
  largest: `by their? file? size ((largest|biggest) first|${DESCENDING})?|${DESCENDING} (of|by) size|from largest to smallest`,
  smallest: `by their? file? size (smallest first|${ASCENDING})|${ASCENDING} (of|by) size|from smallest to largest`,
  newest: `${BY_DATE} (newest first|${DESCENDING})?|from newest to oldest`,
  oldest: `${BY_DATE} (oldest first|${ASCENDING})|from oldest to newest`,
};

export const sortings = (verb: string) =>
  Object.entries(ORDERS).map(([sort, order]) => wording(`${verb} (${order})`, { sort: sort as Chore["sort"] }));

/** These may stand anywhere in a request. */
export const ADVERBS = [
  wording("recursively|at any depth", EVERY_LEVEL),
  wording("non-recursively|not recursively|without (recursion|recursing)", { depth: 1 }),
  wording(IGNORING_CASE, { ignoresCase: true }),
  wording("with names in any letter? case", { nameCaseCounts: false }),
  wording("with names in that letter? case", { nameCaseCounts: true }),
  wording("please"),
];

export const ADJECTIVES = [
  wording("all of?|the|any|regular|normal|regular/normal"),
  wording("each|every", { isEach: true }),
  wording("hidden", { hidden: "only" }),
  wording("non-hidden|visible", { hidden: "not" }),
  wording("empty|zero-length|zero-byte|zero-size[d]|(zero|0) (length|byte|size[d])", { empty: true }),
  wording("non-empty|nonempty|non empty", { empty: false }),
  wording("executable", { mode: "executable" }),
  wording("read-only|read only", { mode: "read-only" }),
  wording("{extensions}", ({ extensions }) => extensions),
  wording("{names}", ({ names }) => ({ name: names })),
  wording("{pattern}", ({ pattern }) => named(pattern)),
  ...Object.entries(RANKS).flatMap(([sort, rank]) =>
    [rank, `top? {count} ${rank}`, `${rank} {count}`].map((pattern) =>
      wording(pattern, ({ count }) => ({ sort: sort as Chore["sort"], limit: count, isRanked: true })),
    ),
  ),
];

export const NOUNS = [
  wording("files|filenames|file (names|paths)", { type: "file" }),
  wording("file", { type: "file", isSingular: true }),
  wording("dotfiles", { type: "file", hidden: "only" }),
  wording("bash scripts", { type: "file", extension: "sh", isKind: true }),
  wording("{extensions} (scripts|source code? files)", ({ extensions }) => ({ type: "file", ...extensions })),
  wording(`${FOLDERS}|${SUBFOLDERS}`, { type: "folder" }),
  wording(FOLDER, { type: "folder", isSingular: true }),
  wording("symlinks|(symbolic|soft) links", { type: "link" }),
  wording("a? file (named|called)? {evidentName}", ({ evidentName: name }) => ({
    type: "file",
    name,
    isSingular: true,
  })),
  wording(`a? ${FOLDER} (named|called)? {evidentName}`, ({ evidentName: name }) => ({
    type: "folder",
    name,
    isSingular: true,
  })),
  wording("{evidentName} files", ({ evidentName: name }) =>
    /\w\.\w+$/.test(name) ? { type: "file", name } : undefined,
  ),
  wording("{shellPattern}", ({ shellPattern: pattern }) => ({
    ...named(basename(pattern)),
    ...(pattern.includes("/") && { path: dirname(pattern), depth: 1 }),
    type: "file",
    isBarePattern: true,
  })),
];

export const PLACES = [
  wording(`${THAT_ARE} ${IN} ${HERE}|here`, { path: "." }),
  wording(`${THAT_ARE} (${UNDER} ${HERE} tree?|${IN} ${HERE} tree)`, { path: ".", ...EVERY_LEVEL }),
  ...[`the? {folder} ${FOLDER}?`, `the? ${FOLDER} {folder}`].flatMap((place) => [
    wording(`${THAT_ARE} ${IN} ${place}`, ({ folder }) => ({ path: folder })),
    wording(`${THAT_ARE} (directly|immediately) (in|inside|under) ${place}`, ({ folder }) => ({
      path: folder,
      depth: 1,
    })),
    wording(`${THAT_ARE} ${UNDER} ${place}`, ({ folder }) => ({ path: folder, ...EVERY_LEVEL })),
  ]),
  ...[`{folder} ${TREE}`, `${TREE} (of|rooted at)? {folder}`, `(entire|whole) {folder} (${FOLDER}|${TREE})?`].map(
    (place) =>
      wording(`${THAT_ARE} (${IN}|${UNDER}) the? ${place}`, ({ folder }) => ({ path: folder, ...EVERY_LEVEL })),
  ),
  wording(`(and|but)? (not (including|in|from)?|excluding|ignoring|skipping|without) (those in)? ${ITS_SUBFOLDERS}`, {
    depth: 1,
  }),
  wording(
    `(and|but)? (do not|don't|without) (search[ing]|look[ing]|descend[ing]|go[ing]) (in|into)? ${ITS_SUBFOLDERS}`,
    { depth: 1 },
  ),
  wording("(at most|up to|no more than) {count} level[s] (deep|down)", ({ count }) => ({ depth: count })),
  wording("(with|to|up to) a? (max|maximum) depth of? {count}", ({ count }) => ({ depth: count })),
];

/** It has to follow a place, as "the files and subfolders in docs" are two kinds of thing. */
export const WITH_SUBFOLDERS = wording(`(and|including|as well as) (those? in)? ${ITS_SUBFOLDERS}|and below`, {
  ...EVERY_LEVEL,
  namesSubfolders: true,
});

const EXCEPT = "(except for?|excluding|but not|other than|ignoring|skipping)";

/** Only a place can follow these. In "except .txt files older than a week", the age could belong to either side. */
export const EXCEPTIONS = [
  wording(`(${EXCEPT} (the file)?|${NOT} (named|called)) {evidentName}`, ({ evidentName }) =>
    evidentName.startsWith(".") ? undefined : { except: evidentName },
  ),
  wording(`(${EXCEPT} the?|${NOT}) {extensions} (files|ones)`, ({ extensions: { extension } }) =>
    extension.includes(",") ? undefined : { except: `*.${extension}` },
  ),
  wording(`(${EXCEPT}|${NOT} (named|called)) {pattern}`, ({ pattern }) =>
    named(pattern).extension ? { except: pattern } : undefined,
  ),
  wording(`${EXCEPT} the? hidden (ones|files)`, { hidden: "not" }),
  wording(`${EXCEPT} the? empty (ones|files)`, { empty: false }),
];

const BY_NAME = [
  wording(`(${THAT_ARE} (named|called)|${HAVING} the? names) {names}`, ({ names }) => ({ name: names })),
  wording(`${THAT_ARE} (named|called) {name}`, ({ name }) => ({ name })),
  wording(`${HAVING} the? name {name}`, ({ name }) => ({ name })),
  wording(
    `(${THAT_ARE} (named like?|called|like)|(${THAT}|${WHOSE_NAMES}) (match[es]|matching) the? (pattern|glob)?|${HAVING} the? name) {pattern}`,
    ({ pattern }) => named(pattern),
  ),
  wording(`${HAVING} (the|an|a)? file? extension of? {ending}`, ({ ending }) => ({ extension: ending })),
  wording(`${HAVING} (the|an|a)? {ending} file? extension`, ({ ending }) => ({ extension: ending })),
  wording(`${HAVING} the? extensions {extensions}`, ({ extensions }) => extensions),
  wording(`${WHOSE_NAMES} (start[s]|starting|begin[s]|beginning) with {name}`, ({ name }) => ({ name: `${name}*` })),
  wording(`${WHOSE_NAMES} (end[s]|ending) (with|in) {name}`, ({ name }) => named(`*${name}`)),
  wording(`${WHOSE_NAMES} (contain[s]|containing|include[s]) ${THE_TEXT}? {name}`, ({ name }) => ({
    name: `*${name}*`,
  })),
  wording(`(${HAVING}|${CONTAINING}) ${THE_TEXT}? {name} in (the|their|its) ${NAMES}`, ({ name }) => ({
    name: `*${name}*`,
  })),
  // Without "name", it could be their text that starts or ends so.
  wording(`${THAT} (start[s]|starting|begin[s]|beginning) with {evidentName}`, ({ evidentName }) => ({
    name: `${evidentName}*`,
    isLoose: true,
  })),
  wording(`${THAT} (end[s]|ending) (with|in) {evidentName}`, ({ evidentName }) => ({
    ...named(`*${evidentName}`),
    isLoose: !/\.\w+$/.test(evidentName),
  })),
  wording("including the? hidden (ones|files)", { hidden: "too" }),
];

const ABOVE = "((larger|bigger|greater|more) than|over|above|exceeding|exceed[s])";
const BELOW = "((smaller|less) than|under|below)";

const BY_SIZE = [
  wording(`${SIZED} ${ABOVE} {size} (in size)?`, ({ size }) => ({ above: size })),
  wording(`${SIZED} ${BELOW} {size} (in size)?`, ({ size }) => ({ below: size })),
  wording(`${SIZED} at least {size} (in size)?`, ({ size }) => ({ above: plusBytes(size, -1) })),
  wording(`${SIZED} at most {size} (in size)?`, ({ size }) => ({ below: plusBytes(size, 1) })),
  wording(`${SIZED} between {size} and {otherSize} (in size)?`, ({ size, otherSize }) => ({
    above: plusBytes(size, -1),
    below: plusBytes(otherSize, 1),
  })),
  // "Files of 1 MB" may be about that large, so only a number of bytes is exact.
  wording(`(${SIZED}|of) exactly? {size} (in size|long)?`, ({ size }) =>
    size.decimal === size.binary ? { above: plusBytes(size, -1), below: plusBytes(size, 1) } : undefined,
  ),
  wording(`${THAT_ARE} empty|(${HAVING}|${THAT_ARE} of) ((zero|0) (size|length)|size (zero|0))`, { empty: true }),
  wording(`${NOT} empty`, { empty: false }),
];

const BY_TIME = [
  wording(`${THAT_ARE} ${CHANGED} {time}`, ({ time }) => ({ changed: time })),
  wording(`${THAT_ARE} {age}`, ({ age }) => ({ changed: age })),
  wording(`${NOT} ${CHANGED} (for|in) (more than|over|at least)? {span}`, ({ span }) => ({ changed: span })),
  wording(`${NOT} ${CHANGED} {time}`, ({ time: { from, to, isCurrent } }) =>
    from && (!to || isCurrent) ? { changed: { to: from } } : undefined,
  ),
];

const BY_OWNER_OR_MODE = [
  wording(`${THAT_ARE} (owned by|belong[ing] to) (the? user)? {name}`, ({ name }) => ({ owner: name })),
  wording(`${HAVING} the? ${PERMISSIONS} (of|set to)? {mode}`, ({ mode }) => ({ mode })),
  wording(`${HAVING} {mode} ${PERMISSIONS}`, ({ mode }) => ({ mode })),
  wording(`${THAT} (is|are) executable`, { mode: "executable" }),
  wording(`${THAT} (is|are) (read-only|read only)`, { mode: "read-only" }),
];

const LACKING = `${THAT} ((do|does) not|don't|doesn't|not) (contain[ing]|mention[ing])`;

const BY_CONTENT = [
  wording(`${CONTAINING} {text}`, ({ text }) => ({ text })),
  wording(`(${CONTAINING}|${HAVING}) ${THE_TEXT} {word} (in them)?`, ({ word }) => ({ text: word })),
  wording(`${LACKING} {text}`, ({ text }) => ({ text, lacksText: true })),
  wording(`${LACKING} ${THE_TEXT} {word}`, ({ word }) => ({ text: word, lacksText: true })),
];

/** What may follow the noun, in any order. */
export const QUALIFIERS = [
  ...PLACES,
  ...BY_NAME,
  ...BY_SIZE,
  ...BY_TIME,
  ...BY_OWNER_OR_MODE,
  ...BY_CONTENT,
  ...sortings("(sorted|ordered)"),
];

/** In "folders that contain .log files", the words that lead from the folders to a selection of files. */
export const HOLDING = wording(`${THAT} (contain[s]|containing|hold[s]|holding|has|have|with) (at least one|a|an)?`);
