// Passes one step's output to the next: as a whole, or as what "it" and "them" stand for.

import type { Schema } from "../../core/schema.ts";
import { type Fields, own, toText, type Value } from "../../core/value.ts";
import { type Capability, namespaceOf } from "../../plan/capability.ts";
import { isDataFile, targetOf } from "./file-types.ts";
import { inputKindOf, inputsOfKind, nonNullTypes } from "./inputs.ts";
import { fieldsOf, type Grammar, type Slot } from "./phrasings.ts";
import {
  type ClauseAttempt,
  isPiped,
  outputOf,
  type ParseContext,
  type Piped,
  type Reading,
  type StepLink,
  wholeFileOf,
} from "./reading.ts";
import type { SlotValue } from "./slot-value.ts";
import { type Token, toToken, wordsOfName } from "./tokens.ts";

const hasTwoPaths = (capability: Capability): boolean => inputsOfKind(capability, "path").length > 1;

export const isTable = (source: Reading | Piped): boolean =>
  Boolean(outputOf(source).items) ||
  (!isPiped(source) && Object.values(source.args).some((arg) => /\.(csv|tsv|jsonl|xlsx)(\.gz)?$/i.test(toText(arg))));

/** Whether it is one field of every row of a table. */
export const isColumn = (source: Reading | Piped): boolean =>
  !isPiped(source) &&
  !outputOf(source).type &&
  inputsOfKind(source.capability, "field").length > 0 &&
  Object.values(source.links).some(({ from }) => isTable(from));

/** Passes on a whole output, if the input can take it. */
export function linkData(
  from: Reading | Piped,
  { capability }: Grammar,
  { name, input }: Slot,
  args: Fields,
): StepLink | undefined {
  if (!isPiped(from) && from.capability.effect !== "read") return undefined;
  const output = outputOf(from);
  const body = Object.entries(output.properties ?? {}).find(([, field]) => field.format === "text")?.[0];
  if (body && (input.format === "text" || name === "content")) return { from, field: body };
  const target = capability.effect === "read" ? undefined : targetOf(capability, args);
  if (target !== undefined && !isDataFile(target)) {
    // A file that goes into a text file is taken as text, and a list of texts as lines.
    if (!output.type && wholeFileOf(from) !== undefined) return undefined;
    if (output.items?.type === "string" && !input.type) return { from, isJoined: true };
    const isLines = !isPiped(from) && output.type === "string" && "lines" in from.capability.inputs;
    if (isLines && !input.type) return { from, lacksLineEnd: true };
  }
  const [wanted, given] = [nonNullTypes(input), nonNullTypes(output)];
  // A single record cannot be sorted or counted, though one of its fields can be picked.
  if (output.properties && wanted.includes("array") && inputsOfKind(capability, "field").length === 0) return undefined;
  // An output of unknown type comes from a data file or a server, and is seldom plain text.
  const fits = given.length === 0 ? wanted.join() !== "string" : given.some((type) => wanted.includes(type));
  return fits || wanted.length === 0 ? { from } : undefined;
}

/** What "it" or "them" means for an input that takes a path, a name or an id. */
export function referTo(
  { previous: from, grammar: { capability } }: ClauseAttempt,
  slot: Slot,
  pronoun: Token,
): SlotValue[] {
  if (!from || isPiped(from) || slot.kind === "field" || slot.kind === "choice") return [];
  const meaning = (value: Value, link?: StepLink): SlotValue[] => [{ value, link, length: 1, isEvident: true }];
  const output = outputOf(from);
  const wanted = slot.kind === "list" ? inputKindOf(slot.name, slot.input.items ?? {}) : slot.kind;
  const fitsSlot = (name: string, schema: Schema) => {
    const kind = inputKindOf(name, schema);
    const isSameKind = kind === wanted || (wanted === "revision" && kind === "text");
    // Any path will do for a path, but other values also have to have the slot's name.
    return isSameKind && (kind === "path" || kind === "url" || toToken(name).concept === toToken(slot.name).concept);
  };
  const field = Object.entries(fieldsOf(output) ?? {}).find(([name, schema]) => fitsSlot(name, schema))?.[0];

  if (output.items && /^(them|those)$/.test(pronoun.lower)) {
    // Rows are acted on only by their own namespace: the lines that a text search found are not files to delete.
    const isSameNamespace = namespaceOf(from.capability.id) === namespaceOf(capability.id);
    const isSource = wanted !== "path" || !hasTwoPaths(capability) || inputsOfKind(capability, "path")[0] === slot.name;
    const spread = slot.kind === "list" ? "all" : "each";
    return field && isSameNamespace && isSource && !from.isCapped && !from.hasExtraRows
      ? meaning(null, { from, field, spread })
      : [];
  }
  if (output.items || !/^its?$/.test(pronoun.lower) || slot.input.extensions || slot.input.kind === "folder") return [];
  // After "zip docs", it could be the folder or the archive.
  if (slot.kind === "list" || (capability.effect === "destructive" && from.capability.effect !== "read")) return [];
  // After "create a folder and copy a.txt into it", it could be the folder or the copy.
  if (wanted === "path" && Object.values(from.links).some((link) => link.field) && hasTwoPaths(from.capability))
    return [];
  if (field) return meaning(null, { from, field });
  // After "show the first line of notes.txt", it is more likely the line than the file.
  if (wanted === "path" && capability.effect !== "read" && wholeFileOf(from) === undefined) return [];
  const [named, another] = Object.entries(from.args).filter(([name]) =>
    fitsSlot(name, from.capability.inputs[name] ?? {}),
  );
  return named && !another && from.capability.effect === "read" ? meaning(named[1]) : [];
}

/** A field's name as the data spells it. It is null if the data has no such field, and undefined if that is not known. */
export function findField(parsing: ParseContext, source: Reading | Piped, said: string): string | null | undefined {
  const conceptsOf = (name: string) =>
    wordsOfName(name)
      .split(" ")
      .map((word) => toToken(word).concept)
      .join(" ");
  const pick = (names: string[]) =>
    names.find((name) => name === said) ??
    names.find((name) => name.toLowerCase() === said.toLowerCase()) ??
    names.find((name) => conceptsOf(name) === conceptsOf(said) && name[0]?.toLowerCase() === said[0]?.toLowerCase());
  const fields = fieldsOf(outputOf(source));
  if (fields) return pick(Object.keys(fields)) ?? (own(fields, said.split(".")[0] as string) ? said : null);
  if (isPiped(source)) return undefined;
  // A column of values has no fields of its own.
  if (isColumn(source)) return null;

  const [inner] = Object.values(source.links);
  if (inner) return findField(parsing, inner.from, said);
  const [input] = inputsOfKind(source.capability, "path");
  const sample = input && parsing.folder.sample(toText(source.args[input]));
  // A workbook or a compressed file does not show its columns.
  if (!sample || sample.includes("\0")) return undefined;
  const keys = [...sample.matchAll(/([\w.@/-]{1,80})(?:"?:| ?=|\])/g)].map(([, key]) => key as string);
  const header = sample
    .split(/[\r\n]+/, 4)
    .flatMap((line) => line.split(/[,;\t|]/).map((cell) => cell.replaceAll('"', "").trim()));
  const names = /\.[ct]sv$/i.test(toText(source.args[input])) ? header : keys;
  return pick(names) ?? (said.split(".").every((part) => names.includes(part)) ? said : null);
}
