// YAML text to values. A value is JSON, so whatever YAML says that JSON cannot is either kept as the text that was
// written or refused with its line. documents.ts adds what is particular to plans, manifests and settings.

import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { BehestError } from "../core/errors.ts";
import { type Fields, isFields, parseNumber, type Value } from "../core/value.ts";
import { namesOf, setLayout, setSpelling } from "../core/written.ts";
import { diagnose, hidesSyntax, ODD_SPACE_ADVICE, ODD_SPACE_PROBLEM, type Position, unwrap } from "./pasted-text.ts";

// The library looks for repeated keys in quadratic time, so `Reader` does that instead.
const OPTIONS = { intAsBigInt: true, merge: true, uniqueKeys: false } as const;

const STANDARD_TAG = "tag:yaml.org,2002:";
/** The tags that say no more than the value itself does. */
const PLAIN_TAGS = new Set(
  ["str", "int", "float", "bool", "null", "map", "seq", "merge", "timestamp"].map((name) => STANDARD_TAG + name),
);

/** What is read as text here, but is a boolean, a date or a number in YAML 1.1 unless it has quotes. */
export const TYPED_IN_OLDER_YAML =
  /^(?:y|n|yes|no|on|off|[-+]?\.(?:inf|nan)|[-+]?\d[\d_]*(?::\d\d?)*(?:\.\d+)?|\d{4}-\d\d?-\d\d?(?:[T ][\d:.+ Z-]*[\dZ])?)$/i;

const MAX_DEPTH = 500;

/** Aliases of aliases can make a small file stand for billions of values. */
const MAX_VALUES_FROM_ALIASES = 2_000_000;

interface ReadOptions {
  /** Gives a scalar's value. By default that is `scalarValue`. */
  readScalar?: (node: Scalar.Parsed) => Value;
  /** Records the order of keys and the spelling of numbers, so that they can be written back. See core/written.ts. */
  recordsWriting?: boolean;
  /** A value with a tag such as `!Ref` is read as if it had none. That suits an edit, which leaves the tag in place. */
  ignoresTags?: boolean;
}

/** A parsed text, which knows the line of each of its nodes. */
export class YamlSource {
  readonly documents: Document.Parsed[];
  readonly #lines = new LineCounter();

  constructor(
    written: string,
    readonly name: string,
  ) {
    const text = unwrap(written);
    // The second argument gives a text with no document an empty one, which can carry its errors.
    this.documents = [...new Composer(OPTIONS).compose(this.#tokens(text), true, text.length)];
    const [error] = this.documents.flatMap(({ errors }) => errors);
    if (!error) return;
    const { line, problem, suggestion } = diagnose(text, this.lineAt(error.pos[0]), error.message);
    throw new BehestError("validation_error", `${name}:${line}: ${problem}`, { suggestion });
  }

  /** Feeds the parser a token at a time, so as to refuse nesting that would overflow the stack. */
  *#tokens(text: string): Generator<CST.Token> {
    const parser = new Parser(this.#lines.addNewLine);
    this.#lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length <= MAX_DEPTH) continue;
      this.refuse(parser.offset, `It is nested more than ${MAX_DEPTH} deep.`, "Check its brackets and indentation.");
    }
    yield* parser.end();
  }

  lineAt(offset: number): number {
    return this.#lines.linePos(offset).line;
  }

  refuse(offset: number, problem: string, suggestion: string): never {
    const line = this.lineAt(offset);
    throw new BehestError("validation_error", `${this.name}:${line}: ${problem}`, { suggestion, data: { line } });
  }

  toValue(document: Document.Parsed, options: ReadOptions = {}): Value {
    const value = new Reader(this, options).read(document.contents);
    const unresolved = document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (unresolved && !options.ignoresTags)
      this.refuse(unresolved.pos[0], "The value does not fit its tag.", "Correct it, or remove the tag.");
    return value;
  }
}

export function scalarValue({ value, source, format }: Scalar.Parsed): Value {
  // YAML 1.1 reads 0644 as 420 and YAML 1.2 as 644, and its author may have meant neither.
  const isAmbiguous = /^[-+]?0\d+$/.test(source) && format !== "OCT";
  if (typeof value === "bigint") return isAmbiguous ? source : parseNumber(String(value));
  if (typeof value === "number") return Number.isFinite(value) && !isAmbiguous ? value : source;
  // What is left, such as a date, has no value in JSON but its text.
  return value === null || typeof value === "boolean" || typeof value === "string" ? value : source;
}

/** Assigning to `__proto__` would change the object's prototype, and not add a field. */
function setField(fields: Fields, name: string, value: Value): void {
  if (name !== "__proto__") fields[name] = value;
  else Object.defineProperty(fields, name, { value, enumerable: true, writable: true, configurable: true });
}

/** Reads one document, in time that is in proportion to its size. */
class Reader {
  /** Each anchor's value, and how many values that holds. An anchor has no entry while its own content is read. */
  readonly #anchors = new Map<string, { value: Value; size: number }>();
  #valueCount = 0;
  #aliasedCount = 0;

  constructor(
    readonly source: YamlSource,
    readonly options: ReadOptions,
  ) {}

  read(node: ParsedNode | null, position: Position = "alone"): Value {
    if (node === null) return null;
    if (isAlias(node)) return this.#resolve(node.source, node.range[0]);
    this.#checkTag(node);
    const countBefore = this.#valueCount++;
    if (node.anchor) this.#anchors.delete(node.anchor);
    let value: Value;
    if (isMap(node)) value = this.#readMap(node);
    else if (isSeq(node)) value = this.#readList(node);
    else value = this.#readScalar(node, position);
    if (node.anchor) this.#anchors.set(node.anchor, { value, size: this.#valueCount - countBefore });
    return value;
  }

  #checkTag({ tag, range }: ParsedNode): void {
    if (tag === undefined || PLAIN_TAGS.has(tag) || this.options.ignoresTags) return;
    const problem = `The tag ${tag.replace(STANDARD_TAG, "!!")} has no equivalent in JSON, so its meaning would be lost.`;
    this.source.refuse(range[0], problem, "Put the value in quotes if it is text, or read the file as text.");
  }

  #resolve(name: string, offset: number): Value {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const problem = `The alias *${name} has no complete anchor before it.`;
      return this.source.refuse(offset, problem, "Put text that starts with * in quotes.");
    }
    this.#valueCount += anchor.size;
    this.#aliasedCount += anchor.size;
    if (this.#aliasedCount > MAX_VALUES_FROM_ALIASES) {
      this.source.refuse(offset, "Its aliases stand for millions of values.", "Check its aliases.");
    }
    return anchor.value;
  }

  #readScalar(node: Scalar.Parsed, position: Position): Value {
    if (node.type === "PLAIN" && hidesSyntax(node.source, position)) {
      this.source.refuse(node.range[0], ODD_SPACE_PROBLEM, ODD_SPACE_ADVICE);
    }
    // A key is text, so 3.10 stays 3.10.
    if (position === "key") return node.source;
    const { readScalar = scalarValue } = this.options;
    return readScalar(node);
  }

  #readList(list: YAMLSeq.Parsed): Value[] {
    const items = list.items.map((item) => this.read(item));
    for (const [index, item] of list.items.entries()) this.#recordSpelling(items, index, item, items[index]);
    return items;
  }

  #recordSpelling(holder: object, key: string | number, node: ParsedNode | null, value: unknown): void {
    if (!this.options.recordsWriting || !isScalar(node)) return;
    const isNumber = typeof node.value === "number" || typeof node.value === "bigint";
    const isUsual = typeof value !== "string" && String(value) === node.source;
    const isBareText = typeof value === "string" && node.type === "PLAIN" && !node.tag;
    if ((isNumber && !isUsual) || (isBareText && TYPED_IN_OLDER_YAML.test(value)))
      setSpelling(holder, key, node.source);
  }

  #readMap(map: YAMLMap.Parsed): Fields {
    const fields: Fields = {};
    const written = new Set<string>();
    for (const { key, value } of map.items) {
      const [offset] = key.range;
      if (isScalar(key) && typeof key.value === "symbol") {
        this.#merge(fields, this.read(value), offset);
        continue;
      }
      const name = this.#readKey(key);
      if (written.has(name)) this.source.refuse(offset, `The key \`${name}\` is repeated.`, "Keep one of the two.");
      written.add(name);
      const isBeside = value && this.source.lineAt(value.range[0]) === this.source.lineAt(offset);
      setField(fields, name, this.read(value, isBeside ? "beside" : "alone"));
      this.#recordSpelling(fields, name, value, fields[name]);
    }
    const hasNumberAsKey = this.options.recordsWriting && /^\d+$/.test(Object.keys(fields)[0] ?? "");
    if (hasNumberAsKey) setLayout(fields, { names: [...written] });
    return fields;
  }

  #readKey(key: ParsedNode): string {
    const name = this.read(key, "key");
    if (typeof name !== "object") return String(name);
    const problem = "A key is a list or a map, which JSON cannot hold.";
    return this.source.refuse(key.range[0], problem, "Put text that starts with { or [ in quotes.");
  }

  /** `<<` adds the fields of a map, or of each map in a list. A field that is there already wins. */
  #merge(fields: Fields, merged: Value, offset: number): void {
    for (const map of Array.isArray(merged) ? merged : [merged]) {
      if (!isFields(map)) this.source.refuse(offset, "`<<` merges only maps.", "Give it a map, or an alias of one.");
      for (const [name, value] of Object.entries(map)) {
        if (!Object.hasOwn(fields, name)) setField(fields, name, value);
      }
    }
  }
}

/** Whether the number that a decimal is read as gives back all of the decimal's digits. */
function keepsDigits(value: number, source: string): boolean {
  const significant = (decimal: string) => /[1-9](?:\d*[1-9])?/.exec(decimal.replace(/e.*|\D/gi, ""))?.[0] ?? "";
  const digits = significant(source);
  if (digits.length <= 15) return value !== 0 || digits === "";
  return digits.length <= 100 && significant(value.toExponential(digits.length - 1)) === digits;
}

function dataValue(node: Scalar.Parsed): Value {
  const isRounded = typeof node.value === "number" && !keepsDigits(node.value, node.source);
  return isRounded ? node.source : scalarValue(node);
}

/** A user's data. A text of several documents, as Kubernetes has them, is their list, with null for an empty one. */
export function parseYamlData(text: string, name: string): Value {
  const source = new YamlSource(text, name);
  const values = source.documents.map((document) =>
    source.toValue(document, { readScalar: dataValue, recordsWriting: true }),
  );
  if (values.length < 2) return values[0] ?? null;
  // Each document is marked as well as their list, so that some of them, or a sorted list, are documents still.
  for (const document of values.filter(isFields)) setLayout(document, { names: namesOf(document), isDocument: true });
  setLayout(values, { names: [], isDocument: true });
  return values;
}
