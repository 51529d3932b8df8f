import { basename, parse } from "node:path";
import { own } from "../../core/value.ts";
import { isRequired } from "../../plan/inputs.ts";
import { COSTS } from "./costs.ts";
import { EXTENSIONS, FILE_KINDS } from "./lexicon.ts";
import { one, type SlotPlace, type SlotValue } from "./slot-value.ts";
import { isCommon } from "./tokens.ts";

export const URL_LIKE = /^https?:\/\/\S+$/i;
const HOST_LIKE = /^(localhost|www\.[\w.-]+|\d+(\.\d+){3}|[\w.-]+\.(com|org|net|io|dev))(:\d+)?(\/\S*)?$/i;
const PATH_LIKE = /^(\.{1,2}|~|.*\/.*|.*\.[a-z]\w{0,9})$/i;
/** Such as s3://bucket or ann@host:/tmp. */
const ELSEWHERE = /^[\w@.-]{2,}:/;
export const isPathLike = (text: string): boolean =>
  PATH_LIKE.test(text) && !ELSEWHERE.test(text) && !/[*?]/.test(text);

/** "Copy docs to docs2" and "rename docs to guides" give a name, but "to S3" and "a.txt to uppercase" do not. */
function isNewName({ token, tokens, at, parsing }: SlotPlace): boolean {
  const sources = tokens.slice(0, at).filter(({ text }) => isPathLike(text) || parsing.folder.kindOf(text));
  const isRenamed = tokens.some(({ lower }) => lower === "rename");
  return sources.some(({ text }) => {
    const { name, ext } = parse(text);
    return (name.length > 1 && token.text.includes(name)) || (isRenamed && !ext);
  });
}

export function path(place: SlotPlace): SlotValue[] {
  const { token, tokens, at, slot, grammar, depth } = place;
  const { folder, isExact } = place.parsing;
  const wanted = slot.input.kind;
  if (token.concept === "here")
    return wanted === "file" || !grammar.isRead ? [] : one(".", { isEvident: true, cost: COSTS.modifier });
  const [before, after] = [tokens[at - 1], tokens[at + 1]];
  const noun = [after, before].find((word) => /^(file|folder)$/.test(word?.concept ?? "") && !word?.ending)?.concept;
  const isEvident =
    (token.quoted && ((isRequired(slot.input) && !depth) || !grammar.isRead || !!folder.kindOf(token.text))) ||
    (isPathLike(token.text) && (!HOST_LIKE.test(token.text) || !!folder.kindOf(token.text)));
  // A new name needs a sign: "called drafts", "to drafts-2". "The parent folder" only describes one.
  const isTarget = !grammar.isRead && slot.cue && isNewName(place);
  const isNamed = before?.concept === "called" || isTarget || (!grammar.isRead && wanted === "folder");
  const isFree = /^[\w.-]+$/.test(token.text) && (!isCommon(token) || before?.concept === "called");
  const isOwnWord = !noun && grammar.knows(token) && (grammar.isRead || before?.concept !== "to");
  const similar = isEvident || !isFree || isOwnWord ? undefined : folder.resolve(token.text);
  const existing = isExact && similar !== token.text ? undefined : similar;
  const value = isEvident ? token.text : (existing ?? (isNamed && isFree ? token.text : undefined));
  // "Delete logs" might mean the folder or the files, and "the readme" is a guess.
  const isVague = !isEvident && (value !== token.text || (!noun && folder.kindOf(value) !== "file"));
  if (!value || (grammar.capability.effect === "destructive" && (isVague || /^[./~]+$/.test(value)))) return [];

  // A branch such as fix/login only looks like a path.
  if (grammar.isRead && /^[^.]+\/[^.]+$/.test(value) && !folder.kindOf(value) && folder.hasRevision(value)) return [];

  const kind =
    folder.kindOf(value) ?? noun ?? (value.endsWith("/") ? "folder" : /\w\.\w+$/.test(value) ? "file" : wanted);
  if ((wanted && kind !== wanted) || (noun && kind !== noun)) return [];
  const extensions = slot.input.extensions as string[] | undefined;
  if (extensions && !extensions.some((extension) => basename(value).toLowerCase().endsWith(`.${extension}`))) return [];
  const cost = (extensions ? COSTS.sameExtension : 0) + (token.quoted && !folder.kindOf(value) ? COSTS.guess : 0);
  // The slash keeps "into a folder called drafts" from making a file of that name.
  const isNewFolder = slot.cue?.concept === "to" && !wanted && !folder.kindOf(value) && !value.endsWith("/");
  const isFolder = noun === "folder" || (before?.concept === "called" && tokens[at - 2]?.concept === "folder");
  return one(isNewFolder && isFolder ? `${value}/` : value, { isEvident, cost });
}

export function url({ token: { text }, tokens }: SlotPlace): SlotValue[] {
  if (URL_LIKE.test(text)) return one(text, { isEvident: true });
  // "Ping example.com" and "is 10.0.0.1 reachable" ask about a machine, which may answer though it has no web server.
  const isMachine = /^(localhost|[\d.]+)$/i.test(text) || tokens.some(({ lower }) => lower === "ping");
  if (isMachine && !/[:/]/.test(text)) return [];
  return HOST_LIKE.test(text)
    ? one(`${/^(localhost|\d)/.test(text) ? "http" : "https"}://${text}`, { isEvident: true })
    : [];
}

export function glob({ token, tokens, at, slot, parsing }: SlotPlace): SlotValue[] {
  const { text, lower } = token;
  if (text.includes("*")) return one(text, { isEvident: true });
  const isName = tokens[at - 1]?.concept === "called";
  const extension = own(FILE_KINDS, lower) ?? (EXTENSIONS.has(lower) ? lower : undefined);
  const isKind = tokens[at + 1]?.concept === "file" || /^(extens|end)$/.test(slot.left?.concept ?? "");
  if (/^\.\w+$/.test(text) && !isName && !parsing.folder.kindOf(text)) {
    // ".log files" have that extension, but ".env" alone may be a whole name.
    return parsing.isExact && !isKind ? [] : one(`*${text}`, { isEvident: true });
  }
  if (extension && isKind && !isName) return one(`*.${extension}`);
  if (slot.right || isKind) return [];
  if (/^[\w.-]*\.[a-z]\w*$/i.test(text) && !HOST_LIKE.test(text)) return one(text, { cost: COSTS.modifier });
  if (/^[A-Z]\w+file$/.test(text)) return one(text);
  const isBareName = isName && /^[\w -]+$/.test(text) && (token.quoted || !isCommon(token));
  if (!isBareName) return [];
  // Someone who looks for files named guide wants to see guide.md too.
  return one(parsing.isExact ? text : `${text}{,.*}`);
}
