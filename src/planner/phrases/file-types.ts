// A file's name says what it holds. The checks here refuse a call that would put something else under that name.

import { basename, extname } from "node:path";
import { type Fields, toText } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";
import { inputsOfKind, nonNullTypes } from "./inputs.ts";
import { EXTENSIONS } from "./lexicon.ts";
import { type ClauseAttempt, isPiped, outputOf, type Reading, type StepLink, wholeFileOf } from "./reading.ts";
import { toToken } from "./tokens.ts";

const DATA_FILE = /\.(json|jsonl|ndjson|ya?ml|csv|tsv|xlsx)$/i;
const BINARY_FILE =
  /\.(pdf|docx?|xlsx?|od[st]|pptx?|zip|t?gz|tar|bz2|xz|zst|7z|rar|png|jpe?g|gif|db|sqlite3?|parquet)$/i;
/** Text with a syntax of its own, which another step's output does not have. */
const MARKUP_FILE = /\.(html?|xml|toml|ini|sql|svg|\w+ignore)$/i;
/** One value from its first character to its last, so that a line at the end breaks it. */
const CLOSED_FILE = /\.(json|html?|xml|svg)$/i;

export const isDataFile = (path: string): boolean => DATA_FILE.test(path);

/** The type that a name gives, with one spelling for .yml and .yaml. */
export function fileTypeOf(path: string): string {
  const name = basename(path)
    .toLowerCase()
    .replace(/\.tgz$/, ".tar.gz");
  const extension = name.endsWith(".tar.gz") ? "tar.gz" : extname(name).slice(1);
  return isDataFile(path) ? toToken(extension).concept : extension;
}

/** The path that a change writes to. Of two, it is the later input. */
export function targetOf(capability: Capability, args: Fields): string | undefined {
  const name = inputsOfKind(capability, "path").at(-1);
  return name !== undefined && name in args ? toText(args[name]) : undefined;
}

/** The input that chooses a file format. */
const formatInputOf = ({ inputs }: Capability): string | undefined => (inputs.format?.enum ? "format" : undefined);

/**
 * The arguments with a format that agrees with the target's name, or nothing if they disagree, as in "zip src to
 * src.tar". An example's "tar" may imply tar.gz, and the name a.tar then says more exactly what is meant.
 */
export function withFormatOfName(capability: Capability, args: Fields): Fields | undefined {
  const input = formatInputOf(capability);
  const target = targetOf(capability, args);
  if (!input || !(input in args) || target === undefined) return args;
  const [format, named] = [toText(args[input]), fileTypeOf(target)];
  if (format === named) return args;
  if (!capability.inputs[input]?.enum?.includes(named)) return args;
  return format.startsWith(`${named}.`) ? { ...args, [input]: named } : undefined;
}

/** "Back up src to src.zip" asks for an archive, and "copy users.csv to users.json" for a conversion. */
function copiesToOtherType({ parsing, tokens, grammar }: ClauseAttempt, source: string, target: string): boolean {
  const [from, to] = [fileTypeOf(source), fileTypeOf(target)];
  const [sourceInput, targetInput] = inputsOfKind(grammar.capability, "path").map(
    (name) => grammar.capability.inputs[name],
  );
  // A capability that lists the extensions it writes does convert. To the same format, it would only lose the comments.
  if (targetInput?.extensions) return Boolean(sourceInput?.extensions) && from === to;
  // "Rename notes.txt to .md" means notes.md.
  if (target.startsWith(".") && EXTENSIONS.has(target.slice(1))) return true;
  const isAboutNames = tokens.some(({ lower }) => /^(rename|name|mv|cp)$/.test(lower));
  if (isAboutNames || from === to || parsing.folder.kindOf(target) === "folder") return false;
  if (parsing.folder.kindOf(source) === "folder" && EXTENSIONS.has(to) && !/^(bak|tmp)$/.test(to)) return true;
  // A template or a backup, such as config.json.example, already has the type that it is copied to.
  if (basename(source).toLowerCase().split(".").includes(to) && !BINARY_FILE.test(source)) return false;
  const isSpare = /\.(bak|backup|old|orig|tmp|example|sample|template|dist)$/i.test(source);
  if (BINARY_FILE.test(target)) return true;
  if (isDataFile(source) && EXTENSIONS.has(to)) return !/^(txt|bak|tmp)$/.test(to);
  return (isDataFile(target) || MARKUP_FILE.test(target)) && !isSpare;
}

/** Whether another step's output, as it would be written, suits the target. */
function outputSuits(target: string, { from, field, isJoined }: StepLink, isAppended: boolean): boolean {
  // Saving a whole file is a copy or a conversion, and clauses.ts tells which.
  if (!isAppended && wholeFileOf(from) !== undefined) return true;
  const isWorkbook = fileTypeOf(target) === "xlsx";
  if ((BINARY_FILE.test(target) && !isWorkbook) || MARKUP_FILE.test(target)) return false;
  const output = field ? (outputOf(from).properties?.[field] ?? {}) : outputOf(from);
  const types = isJoined ? ["string"] : nonNullTypes(output);
  const isTextOrNumber = types.length > 0 && types.every((type) => /^(string|integer|number|boolean)$/.test(type));
  // Rows that are added to a data file would need its columns and its syntax.
  if (isAppended) return isTextOrNumber && !isDataFile(target);

  if (!isDataFile(target)) {
    // Anything but text is written as JSON. That will do for rows in a .txt file, but "today's date" is no record.
    if (types.includes("array")) return /^(txt|log|)$/.test(fileTypeOf(target));
    return !types.includes("object");
  }
  if (!types.includes("string") || isPiped(from)) return true;
  // Text is written as it is, so it has to be in the target's format already.
  const format = formatInputOf(from.capability);
  return format !== undefined && from.args[format] === fileTypeOf(target);
}

/** Whether a file would be parsed and written out again in its own format, which loses its comments and spellings. */
function rewritesFile({ from }: StepLink, target: string): boolean {
  if (isPiped(from)) return false;
  const format = formatInputOf(from.capability);
  const [formatted] = format && format in from.args ? Object.values(from.links) : [];
  const source = formatted && wholeFileOf(formatted.from);
  return source !== undefined && fileTypeOf(source) === fileTypeOf(target);
}

/** Whether a change would leave a file that is not what its name says. */
export function misfitsFileType(attempt: ClauseAttempt, args: Fields, links: Reading["links"]): boolean {
  const { capability } = attempt.grammar;
  const target = targetOf(capability, args);
  const [link] = Object.values(links);
  if (target === undefined) {
    // A file that is sent somewhere goes as it is, and not as the JSON of what it holds.
    const sent = link && !outputOf(link.from).type ? wholeFileOf(link.from) : undefined;
    return sent !== undefined && fileTypeOf(sent) !== "json";
  }
  const paths = inputsOfKind(capability, "path").filter((name) => name in args);
  if (paths.length === 2) return copiesToOtherType(attempt, toText(args[paths[0] as string]), target);

  const isAppended = isAppending(attempt.tokens);
  if (link) return !link.spread && (!outputSuits(target, link, isAppended) || rewritesFile(link, target));
  const writesText = inputsOfKind(capability, "data").some((name) => name in args);
  return writesText && (BINARY_FILE.test(target) || (isAppended && CLOSED_FILE.test(target)));
}

export const isAppending = (tokens: ClauseAttempt["tokens"]): boolean =>
  tokens.some(({ concept }) => concept === "add" || concept === "append");
