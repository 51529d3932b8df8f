// Finds the words that are a path, an address or a pattern of file names.

import { basename, parse } from "node:path";
import { own } from "../../core/value.ts";
import { isRequired } from "../../plan/inputs.ts";
import { COSTS } from "./costs.ts";
import { EXTENSIONS, FILE_KINDS } from "./lexicon.ts";
import { oneWord, type SlotPlace, type SlotValue } from "./slot-value.ts";
import { isCommon } from "./tokens.ts";

export const URL_LIKE = /^https?:\/\/\S+$/i;
const HOST_LIKE = /^(localhost|www\.[\w.-]+|\d+(\.\d+){3}|[\w.-]+\.(com|org|net|io|dev))(:\d+)?(\/\S*)?$/i;
const PATH_LIKE = /^(\.{1,2}|~|.*\/.*|.*\.[a-z]\w{0,9})$/i;
const PLAIN_NAME = /^[\p{L}\p{M}\p{N}_.-]+$/u;
/** A place on another machine, such as s3://bucket or ann@host:/tmp. */
const REMOTE = /^[\w@.-]{2,}:/;

export const isPathLike = (text: string): boolean => PATH_LIKE.test(text) && !REMOTE.test(text) && !/[*?]/.test(text);

/** "Copy docs to docs2" and "rename docs to guides" give a new name, but "to S3" and "a.txt to uppercase" do not. */
function isNewName({ token, tokens, at, parsing }: SlotPlace): boolean {
  const sources = tokens.slice(0, at).filter(({ text }) => isPathLike(text) || parsing.folder.kindOf(text));
  const isRenamed = tokens.some(({ lower }) => lower === "rename");
  return sources.some(({ text }) => {
    const { name, ext } = parse(text);
    return (name.length > 1 && token.text.includes(name)) || (isRenamed && !ext);
  });
}

/** "file" or "folder", if that word stands beside this one. */
function nounBeside({ tokens, at }: SlotPlace): string | undefined {
  const neighbours = [tokens[at + 1], tokens[at - 1]];
  return neighbours.find((word) => word && /^(file|folder)$/.test(word.concept) && !word.ending)?.concept;
}

/** Whether quotes or its own form show that a word is a path. */
function isEvidentPath({ token, slot, grammar, depth, parsing }: SlotPlace): boolean {
  const exists = () => parsing.folder.kindOf(token.text) !== undefined;
  const needsPath = (isRequired(slot.input) && !depth) || !grammar.isRead;
  if (token.quoted && (needsPath || exists())) return true;
  return isPathLike(token.text) && (!HOST_LIKE.test(token.text) || exists());
}

/** The path that a plain word stands for: one that exists, or a new one that the request says it is naming. */
function pathOfPlainWord(place: SlotPlace, noun: string | undefined): string | undefined {
  const { token, tokens, at, slot, grammar, parsing } = place;
  const before = tokens[at - 1]?.concept;
  if (!PLAIN_NAME.test(token.text) || (isCommon(token) && before !== "called")) return undefined;

  // In "show the history", the word belongs to the capability, though a folder may have that name.
  const isCapabilitysWord = !noun && grammar.knows(token) && (grammar.isRead || before !== "to");
  const word = parsing.folder.withStoredAccents(token.text);
  const existing = isCapabilitysWord ? undefined : parsing.folder.resolve(word);
  if (existing === word || (existing && !parsing.isExact)) return existing;

  // A new name needs a sign, as in "called drafts" or "to drafts-2".
  const isCreated = !grammar.isRead && (slot.input.kind === "folder" || (slot.cue && isNewName(place)));
  return before === "called" || isCreated ? token.text : undefined;
}

export function findPath(place: SlotPlace): SlotValue[] {
  const { token, tokens, at, slot, grammar } = place;
  const { folder } = place.parsing;
  const wantedKind = slot.input.kind;
  if (token.concept === "here") {
    return wantedKind === "file" || !grammar.isRead ? [] : oneWord(".", { isEvident: true, cost: COSTS.modifier });
  }
  const noun = nounBeside(place);
  const isEvident = isEvidentPath(place);
  const path = isEvident ? folder.withStoredAccents(token.text) : pathOfPlainWord(place, noun);
  if (!path) return [];
  const existingKind = folder.kindOf(path);

  // "Delete logs" might mean the folder or the log files, and "the readme" is a guess.
  const isVague = !isEvident && (path.normalize() !== token.text.normalize() || (!noun && existingKind !== "file"));
  if (grammar.capability.effect === "destructive" && (isVague || /^[./~]+$/.test(path))) return [];
  // ".bin files" have that extension.
  if (/^\.\w+$/.test(path) && tokens[at + 1]?.lower === "files" && existingKind !== "folder") return [];
  // A branch such as fix/login only looks like a path.
  if (grammar.isRead && /^[^.]+\/[^.]+$/.test(path) && !existingKind && folder.hasRevision(path)) return [];

  const kindByForm = path.endsWith("/") ? "folder" : /[\p{L}\p{M}\p{N}_]\.\w+$/u.test(path) ? "file" : undefined;
  const kind = existingKind ?? noun ?? kindByForm ?? wantedKind;
  if ((wantedKind && kind !== wantedKind) || (noun && kind !== noun)) return [];
  const extensions = slot.input.extensions as string[] | undefined;
  if (extensions && !extensions.some((extension) => basename(path).toLowerCase().endsWith(`.${extension}`))) return [];

  const cost = (extensions ? COSTS.sameExtension : 0) + (token.quoted && !existingKind ? COSTS.guess : 0);
  // The slash keeps "into a folder called drafts" from making a file of that name.
  const isNewTarget = slot.cue?.concept === "to" && !wantedKind && !existingKind && !path.endsWith("/");
  const isFolder = noun === "folder" || (tokens[at - 1]?.concept === "called" && tokens[at - 2]?.concept === "folder");
  return oneWord(isNewTarget && isFolder ? `${path}/` : path, { isEvident, cost });
}

export function findUrl({ token: { text }, tokens }: SlotPlace): SlotValue[] {
  if (URL_LIKE.test(text)) return oneWord(text, { isEvident: true });
  if (!HOST_LIKE.test(text)) return [];
  // "Ping example.com" and "is 10.0.0.1 reachable" ask about a machine, which may answer though it has no web server.
  const isMachine = /^(localhost|[\d.]+)$/i.test(text) || tokens.some(({ lower }) => lower === "ping");
  if (isMachine && !/[:/]/.test(text)) return [];
  const scheme = /^(localhost|\d)/.test(text) ? "http" : "https";
  return oneWord(`${scheme}://${text}`, { isEvident: true });
}

export function findGlob({ token, tokens, at, slot, parsing }: SlotPlace): SlotValue[] {
  const { text, lower } = token;
  if (text.includes("*")) return oneWord(text, { isEvident: true });
  const followsNamed = tokens[at - 1]?.concept === "called";
  // As in "markdown files", "with extension md" and "ending in .md".
  const isKindOfFile = tokens[at + 1]?.concept === "file" || /^(extens|end)$/.test(slot.left?.concept ?? "");

  if (/^\.\w+$/.test(text) && !followsNamed && !parsing.folder.kindOf(text)) {
    // ".log files" have that extension, but ".env" alone may be a whole name.
    return parsing.isExact && !isKindOfFile ? [] : oneWord(`*${text}`, { isEvident: true });
  }
  const extension = own(FILE_KINDS, lower) ?? (EXTENSIONS.has(lower) ? lower : undefined);
  if (extension && isKindOfFile && !followsNamed) return oneWord(`*.${extension}`);
  if (slot.right || isKindOfFile) return [];

  const isFileName = PLAIN_NAME.test(text) && /\.[a-z]\w*$/i.test(text) && !HOST_LIKE.test(text);
  if (isFileName) return oneWord(text, { cost: COSTS.modifier });
  // Makefile and Dockerfile are whole names.
  if (/^[A-Z]\w+file$/.test(text)) return oneWord(text);
  const isBareName = followsNamed && /^[\p{L}\p{M}\p{N}_ -]+$/u.test(text) && (token.quoted || !isCommon(token));
  if (!isBareName) return [];
  // Someone who only looks for files named guide wants to see guide.md too.
  return oneWord(parsing.isExact ? text : `${text}{,.*}`);
}
