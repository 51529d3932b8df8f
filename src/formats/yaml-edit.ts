// Changes one value in the text of a YAML file. Much in YAML depends on what is around it, so the new text is read again,
// and is kept only if it holds what it should.

import { isAlias, isCollection, isMap, isScalar, isSeq, type ParsedNode, parseDocument, Scalar, visit } from "yaml";
import { BehestError } from "../core/errors.ts";
import { toJson, type Value } from "../core/value.ts";
import { setLayout } from "../core/written.ts";
import { unwrap } from "../home/pasted-text.ts";
import { TYPED_IN_OLDER_YAML, YamlSource } from "../home/yaml.ts";
import { refusal } from "./csv-rows.ts";
import { type Path, showPath, valueAt, withValueAt } from "./key-path.ts";
import { addAfter, continuedAt, type Editor, endOfLine, lineBefore, type NewValue, splice } from "./splice.ts";
import { toYamlData } from "./yaml-output.ts";

function parse(text: string, name: string) {
  const source = new YamlSource(text, name);
  const values = source.documents.map((document) => source.toValue(document, { ignoresTags: true }));
  const hasSeveral = values.length > 1;
  if (hasSeveral) setLayout(values, { names: [], isDocument: true });
  return { documents: source.documents, hasSeveral, value: hasSeveral ? values : (values[0] ?? null) };
}

function childOf(node: ParsedNode, key: string | number): ParsedNode | undefined {
  if (isSeq(node)) return node.items[key as number];
  if (!isMap(node)) return undefined;
  return node.items.find((pair) => isScalar(pair.key) && pair.key.source === key)?.value ?? undefined;
}

const isBlockCollection = (node: ParsedNode): boolean => isCollection(node) && !node.flow;

/** Where a value ends, before any comment and line end that the parser counts as its own. */
function endOf(text: string, node: ParsedNode): number {
  if (isMap(node) && !node.flow) {
    const { key, value } = node.items.at(-1) as (typeof node.items)[number];
    return endOf(text, value ?? key);
  }
  if (isSeq(node) && !node.flow) return endOf(text, node.items.at(-1) as ParsedNode);
  const [start, end] = node.range;
  if (start === end) return endOfSpaceBefore(text, start);
  return end - (/\r?\n$/.exec(text.slice(end - 2, end))?.[0].length ?? 0);
}

function endOfSpaceBefore(text: string, offset: number): number {
  let start = offset;
  while (/[ \t\r\n]/.test(text.charAt(start - 1))) start--;
  return start;
}

/** The indentation of a block's keys or dashes. The first may follow the dash of an outer list. */
function indentationOf(text: string, block: ParsedNode): string {
  const [indentation = ""] = /^ *(?:- +)*/.exec(lineBefore(text, block.range[0])) ?? [];
  return " ".repeat(indentation.length);
}

/** To YAML 1.1, `yes`, `0644` and a date are not text. With quotes the next one would be, and "no" counts as true. */
function hasSameOlderType(old: string, text: string): boolean {
  const typeOf = (plain: string) => typeof parseDocument(plain, { version: "1.1" }).toJS();
  const isTextHere = (plain: string) => typeof parse(plain, "").value === "string";
  return (
    [old, text].every((plain) => TYPED_IN_OLDER_YAML.test(plain) && isTextHere(plain)) && typeOf(old) === typeOf(text)
  );
}

/** The value on one line, in a form that is right anywhere. It keeps the quotes that the old value had, if it can. */
function inline(newValue: NewValue, { inFlow, old }: { inFlow: boolean; old?: ParsedNode }): string {
  const { value } = newValue;
  const quotes = isScalar(old) && typeof value === "string" ? old.type : undefined;
  if (quotes === Scalar.QUOTE_SINGLE && !/[\p{C}\u2028\u2029]/u.test(String(value))) {
    return `'${String(value).replaceAll("'", "''")}'`;
  }
  if (quotes === Scalar.PLAIN && hasSameOlderType((old as Scalar.Parsed).source, value as string))
    return value as string;
  const defaultStringType = quotes === Scalar.QUOTE_DOUBLE ? quotes : Scalar.PLAIN;
  const options = {
    lineWidth: 0,
    defaultStringType,
    defaultKeyType: Scalar.PLAIN,
    flowCollectionPadding: false,
  } as const;
  const isFlow = inFlow || typeof value === "object";
  const yaml = toYamlData(newValue, { ...options, collectionStyle: isFlow ? "flow" : "block" }).slice(0, -1);
  if (yaml.includes("\n")) return toJson(value).replace(/[\x7f-\x9f\u2028\u2029]/g, escapeCharacter);
  return isFlow ? yaml.slice("{value: ".length, -1) : yaml.slice("value: ".length);
}

const escapeCharacter = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

class YamlEditor implements Editor {
  readonly value: Value;
  readonly #parsed: ReturnType<typeof parse>;
  /** How far the file indents each level. */
  readonly #indent: number;

  constructor(
    readonly text: string,
    readonly name: string,
    readonly notify: (notice: string) => void,
  ) {
    if (unwrap(text).length !== text.length)
      throw refusal("It is inside a Markdown fence", "Take the fence away first.");
    this.#parsed = parse(text, name);
    this.value = this.#parsed.value;
    this.#indent = /^[^\s#-].*:[ \t]*\r?\n( {2,8})\S/m.exec(text)?.[1]?.length ?? 2;
  }

  edit(path: Path, newValue: NewValue): string {
    const { route, sharedAnchor } = this.#follow(path);
    const expected = withValueAt(this.value, path, newValue.value);
    // A value under an anchor also changes wherever that is used.
    const checked = (value: Value) => sortedJson(sharedAnchor ? valueAt(value, path) : value);
    for (const text of this.#attempts(route, path, newValue)) {
      const value = this.#tryToRead(text);
      if (value === undefined || checked(value) !== checked(expected)) continue;
      if (sharedAnchor) this.notify(`The value is part of &${sharedAnchor}, so it also changes wherever that is used.`);
      return text;
    }
    throw refusal(
      `${showPath(path)} cannot be set without changing something else, such as an anchor that is used elsewhere`,
      "Change the text with `text.replace`.",
    );
  }

  #tryToRead(text: string): Value | undefined {
    try {
      return parse(text, this.name).value;
    } catch (error) {
      if (error instanceof BehestError) return undefined;
      throw error;
    }
  }

  /** The nodes on the way to a path. The last is missing if the key is new. */
  #follow(path: Path) {
    const { documents, hasSeveral } = this.#parsed;
    const document = documents[hasSeveral ? (path[0] as number) : 0];
    if (!document) throw refusal(`It has no document ${path[0]}`, "Add one with `fs.append`.");
    const route = [document.contents ?? undefined];
    for (let depth = hasSeveral ? 1 : 0; depth < path.length; depth++) {
      const holder = route.at(-1);
      if (!holder || isAlias(holder)) {
        throw refusal(
          `${showPath(path.slice(0, depth))} is taken from an anchor, so the change could be for here or for all its uses`,
          "Set the key where the anchor is, or set this one as a whole.",
        );
      }
      route.push(childOf(holder, path[depth] as string | number));
    }
    const tag = route.at(-1)?.tag;
    if (tag)
      throw refusal(
        `${showPath(path)} has the tag ${tag}, which may not suit the new value`,
        "Change the text with `text.replace`.",
      );
    const usedAnchors = new Set<string | undefined>();
    visit(document, { Alias: (_key, { source }) => void usedAnchors.add(source) });
    return { route, sharedAnchor: route.find((node) => usedAnchors.has(node?.anchor))?.anchor };
  }

  /** The new text with the value as a block, if it needs several lines, and then with the value on one line. */
  *#attempts(route: (ParsedNode | undefined)[], path: Path, newValue: NewValue): Generator<string> {
    const [old, holder] = [route.at(-1), route.at(-2)];
    const inFlow = holder !== undefined && !isBlockCollection(holder);
    const key = path.at(-1);
    const label = typeof key === "string" ? `${inline({ value: key }, { inFlow: true })}:` : "-";
    const oneLine = inline(newValue, { inFlow, old });
    if (inFlow && !old) return yield this.#addInBrackets(holder, isSeq(holder) ? oneLine : `${label} ${oneLine}`);

    const block = this.#block(newValue, holder);
    const staysOnItsLine = old !== undefined && (isCollection(old) ? old.flow && old.items.length > 0 : isQuoted(old));
    const isBlockWanted = !inFlow && block.includes("\n") && !staysOnItsLine;
    for (const form of isBlockWanted ? [block, ` ${oneLine}`] : [` ${oneLine}`]) {
      if (!holder) yield this.#replaceDocument(old, form);
      else yield old ? this.#replace(old, holder, form) : this.#addLine(holder, label + form);
    }
  }

  /** The value as it goes on after a key's colon or a list's dash. */
  #block(newValue: NewValue, holder: ParsedNode | undefined): string {
    const options = { lineWidth: 0, indent: this.#indent };
    if (!holder) return `\n${toYamlData(newValue.value, options).slice(0, -1)}`;
    if (isSeq(holder)) return toYamlData([newValue.value], options).slice("-".length, -1);
    return toYamlData(newValue, options).slice("value:".length, -1);
  }

  #replace(old: ParsedNode, holder: ParsedNode, form: string): string {
    const { text } = this;
    const [start, end] = [old.range[0], endOf(text, old)];
    const afterLabel = endOfSpaceBefore(text, start);
    const isOnLabelsLine = start <= endOfLine(text, afterLabel);
    const indentation = indentationOf(text, holder);
    const added = (lines: string) => continuedAt(text, afterLabel, indentation, lines);
    if (start < end && !form.startsWith("\n") && (isOnLabelsLine || !isBlockCollection(old))) {
      // The comment of a block of text is after its `|`, inside what is replaced.
      const [, comment = ""] = /^[|>]\S*([ \t]+#.*)/.exec(text.slice(start, end)) ?? [];
      return splice(text, start, end, added(form.trimStart().replace(/$/m, () => comment)));
    }
    // Nothing can follow a comment on its line.
    const needsOwnLine = Boolean(old.commentBefore) && !form.startsWith("\n");
    return splice(text, afterLabel, end, added(needsOwnLine ? `\n ${form}` : form));
  }

  #replaceDocument(old: ParsedNode | undefined, form: string): string {
    const { text } = this;
    const lines = (at: number, yaml: string) => continuedAt(text, at, "", yaml);
    if (old && old.range[0] < old.range[1]) {
      return splice(text, old.range[0], endOf(text, old), lines(old.range[0], form.trimStart()));
    }
    if (text.trim() === "") return lines(0, `${form.trimStart()}\n`);
    const at = old ? endOfLine(text, endOf(text, old)) : text.trimEnd().length;
    return splice(text, at, at, lines(at, `\n${form.trimStart()}`));
  }

  #addLine(block: ParsedNode, entry: string): string {
    const { text } = this;
    const at = endOfLine(text, endOf(text, block));
    return splice(text, at, at, continuedAt(text, at, indentationOf(text, block), `\n${entry}`));
  }

  #addInBrackets(holder: ParsedNode, item: string): string {
    const pair = isMap(holder) ? holder.items.at(-1) : undefined;
    const first = isSeq(holder) ? holder.items.at(-1) : pair?.key;
    if (!first) return splice(this.text, holder.range[0] + 1, holder.range[0] + 1, item);
    return addAfter(this.text, { start: first.range[0], end: endOf(this.text, pair?.value ?? first) }, () => item);
  }
}

const isQuoted = (node: ParsedNode): boolean => isScalar(node) && node.type === Scalar.QUOTE_DOUBLE;

/** A key that overrides a merged one has another place among the keys, so their order is not compared. */
function sortedJson(value: Value | undefined): string {
  if (typeof value !== "object" || value === null) return toJson(value);
  const parts = Object.entries(value).map(([name, part]) => toJson(name) + sortedJson(part));
  return Array.isArray(value) ? `[${parts}]` : `{${parts.sort()}}`;
}

export const openYaml = (text: string, name: string, notify: (notice: string) => void): Editor =>
  new YamlEditor(text, name, notify);
