// A reading can account for every word and still do something else than was asked. Each check here names one way.

import { tryParseJson } from "../../core/coerce.ts";
import { isFields, toText } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";
import { SAMPLE_BYTES } from "../folder.ts";
import { standalone } from "../literals.ts";
import { isDataFile, misfitsFileType, targetOf } from "./file-types.ts";
import { flagsAddingRows, inputsOfKind, isLimitInput, isPerson } from "./inputs.ts";
import { isColumn } from "./links.ts";
import { dropsCapitalisedWord, dropsPlace, dropsStartOfNewName } from "./names.ts";
import { type Candidate, isPiped, type PartialReading } from "./reading.ts";
import type { Token } from "./tokens.ts";

/** The words that needed no explaining, such as "all", "my" and commas. */
export const ignoredWords = (tokens: Token[], { roles }: PartialReading): Token[] =>
  tokens.filter((_, at) => !roles[at]);

export const saysAll = (tokens: Token[], draft: PartialReading): boolean =>
  ignoredWords(tokens, draft).some(({ concept }) => concept === "all");

/** "My commits" must not list everyone's. */
const dropsMy = ({ tokens, draft, grammar }: Candidate): boolean =>
  ignoredWords(tokens, draft).some(({ lower }) => /^(i|i've|my|mine)$/.test(lower)) &&
  Object.keys(grammar.capability.inputs).some(isPerson);

const dropsAll = ({ tokens, draft, isCapped }: Candidate): boolean => isCapped && saysAll(tokens, draft);

/** "Search the last 3 commits for X" takes three and then filters them, but a call would filter first. */
function filtersBeforeLimit({ tokens, args }: Candidate): boolean {
  const opener = tokens.find(({ concept }) => concept !== "please")?.concept;
  const names = Object.keys(args);
  return (opener === "search" || opener === "is") && names.some(isLimitInput) && names.length > 1;
}

/** "Remove it from the repository" may well mean to keep the file. */
const removesFromHere = ({ tokens, grammar }: Candidate): boolean =>
  grammar.capability.effect === "destructive" &&
  tokens.some(({ concept }, at) => concept === "here" && tokens[at - 1]?.concept === "from");

/** "Remove the word LICENSE" and "move something from docs" are about a part of what the path names, or no path at all. */
function takesWholeForPart({ tokens, grammar: { capability, isRead } }: Candidate): boolean {
  const takesText = [...inputsOfKind(capability, "text"), ...inputsOfKind(capability, "data")].length > 0;
  const namesPart = ({ lower }: Token) => /^(any|anything|something|the (word|text|string|phrase|term))$/.test(lower);
  return !isRead && !takesText && inputsOfKind(capability, "path").length > 0 && tokens.some(namesPart);
}

/** To "add" something to code or settings takes knowing where it goes, unless the request says "line" or "end". */
function addsAnywhere({ tokens, args, grammar: { capability } }: Candidate): boolean {
  const says = (pattern: RegExp) => tokens.some(({ concept }) => pattern.test(concept));
  const isStructured = inputsOfKind(capability, "path").some((name) => !/\.(txt|md|log)$/i.test(toText(args[name])));
  return says(/^add$/) && !says(/^(line|end)$/) && isStructured && inputsOfKind(capability, "data").length > 0;
}

/** A count or a ranking is only true of the very rows that were asked for. */
function summarisesOtherRows({ draft, grammar: { capability, isRead } }: Candidate): boolean {
  const source = Object.values(draft.links)[0]?.from;
  if (!source || isPiped(source)) return false;
  // "How many customers are in orders.csv" may mean to count each of them once.
  if (capability.output?.type === "integer" && isColumn(source)) return true;
  return isRead && (source.isCapped || source.hasExtraRows) && capability.output?.type !== "string";
}

/** Words that speak of a part of a file, and are not the text of that part. */
const PART_OF_FILE = /^(text|contents?|body|header|footer|value|key|column|url|link|author|password|token)$/;

/**
 * Text that is to be replaced has to be quoted, unless it can only mean itself. "Replace version with 2.0.0" means
 * the value of that key, and "replace 80 with 90" is not about 8080.
 */
function replacesLoosely({ tokens, args, parsing, grammar: { capability } }: Candidate): boolean {
  const target = targetOf(capability, args);
  const [oldName, newName] = inputsOfKind(capability, "text");
  if (capability.effect !== "destructive" || target === undefined || !oldName || !newName) return false;
  if (!(oldName in args && newName in args)) return false;
  const [oldText, newText] = [toText(args[oldName]), toText(args[newName])];
  const content = parsing.folder.sample(target);
  const escaped = oldText.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const isKey = new RegExp(`(^|[\\s{,"'<_.-])${escaped}["'_]*\\s*(:(?!//)|=|>)`, "m").test(content ?? "");
  const isNewValue = /^(v?\d[\w.+-]*|true|false)$/.test(newText) && !/\d/.test(oldText);
  if (tokens.some(({ quoted, text }) => quoted && text === oldText)) return isKey && isNewValue;

  const isSeenWhole = content !== undefined && Buffer.byteLength(content) < SAMPLE_BYTES;
  if (!isSeenWhole || PART_OF_FILE.test(oldText) || oldText === "") return true;
  const isColumnName = isDataFile(target) && standalone([oldText]).test(content.split("\n", 1)[0] ?? "");
  const isSetting = new RegExp(`[:=]\\s*["']?${escaped}`).test(content);
  const isInsideWord = new RegExp(`[\\p{L}\\p{N}_]${escaped}|${escaped}[\\p{L}\\p{N}_]`, "u").test(content);
  return isKey || isInsideWord || ((isColumnName || isNewValue) && !isSetting);
}

/** "Set port to 80" may mean a port that is deeper in the file, where the call would add another at the top. */
function setsOtherKey({ args, parsing, grammar: { capability } }: Candidate): boolean {
  const [keyInput] = inputsOfKind(capability, "field");
  if (!keyInput || inputsOfKind(capability, "setting").length === 0) return false;
  const content = parsing.folder.sample(targetOf(capability, args) ?? "");
  if (content === undefined) return true;
  const key = toText(args[keyInput]);
  const keyLines = [...content.matchAll(/^([ \t]*)["']?([\w.$@/-]+)["']?\s*:/gm)];
  const topKeys = keyLines.filter(([, indent]) => indent === keyLines[0]?.[1]).map(([, , name]) => name);
  const json = tryParseJson(content);
  return !(isFields(json) ? Object.keys(json) : topKeys).some((name) => name === key || key.startsWith(`${name}.`));
}

/** Many files can only go into a folder that is there, and none of them may replace another on the way. */
function gathersInOneFile({ draft, args, parsing, grammar: { capability } }: Candidate): boolean {
  const isMany = Object.values(draft.links).some(({ spread }) => spread === "each");
  if (!isMany || inputsOfKind(capability, "path").length < 2) return false;
  const target = targetOf(capability, args);
  return target === undefined || parsing.folder.kindOf(target) !== "folder" || Object.keys(args).length > 1;
}

/** "Hidden files" are those alone, but a flag called `hidden` adds them to the others. */
function addsRowsInsteadOfPicking({ tokens, args, grammar: { capability } }: Candidate): boolean {
  const saysBoth = tokens.some(({ lower }) => /^(includ\w+|with|and|also|too|even|plus)$/.test(lower));
  return !saysBoth && flagsAddingRows(capability, args).some((name) => tokens.some(({ lower }) => lower === name));
}

/** Whether a step lists one folder and none of its subfolders. Those that go deeper take a glob. */
const listsOneLevel = (capability: Capability): boolean =>
  capability.output?.items?.properties?.path?.format === "path" &&
  inputsOfKind(capability, "glob").length === 0 &&
  Object.values(capability.inputs).some(({ kind }) => kind === "folder");

/** "Under docs" and "the entire folder" take in the subfolders. */
const staysAtTop = ({ tokens, grammar }: Candidate): boolean =>
  listsOneLevel(grammar.capability) && tokens.some(({ lower }) => /^(under|the entire|the whole)$/.test(lower));

/** A count of what is in a folder may or may not take in what its subfolders hold. */
function countsOneLevel({ draft, parsing, previous, grammar }: Candidate): boolean {
  const source = Object.values(draft.links)[0]?.from;
  if (!source || isPiped(source) || source === previous || !listsOneLevel(source.capability)) return false;
  if (grammar.capability.output?.type !== "integer") return false;
  const entries = parsing.folder.entriesUnder(targetOf(source.capability, source.args) ?? ".", 2);
  return entries?.some(({ depth }) => depth > 1) ?? true;
}

const writesOtherType = (candidate: Candidate): boolean =>
  !candidate.grammar.isRead && misfitsFileType(candidate, candidate.args, candidate.draft.links);

const CHECKS = [
  dropsMy,
  dropsAll,
  dropsCapitalisedWord,
  dropsStartOfNewName,
  dropsPlace,
  filtersBeforeLimit,
  removesFromHere,
  takesWholeForPart,
  addsAnywhere,
  summarisesOtherRows,
  replacesLoosely,
  setsOtherKey,
  gathersInOneFile,
  addsRowsInsteadOfPicking,
  staysAtTop,
  countsOneLevel,
  writesOtherType,
];

export const misleads = (candidate: Candidate): boolean => CHECKS.some((check) => check(candidate));
