// YAML reads `3.10` as the number 3.1. In a plan, a manifest or an API's description that is often a version, and is
// wanted as it was written. This file finds the places where the document itself shows that text is wanted.

import { type Document, isAlias, isMap, isScalar, isSeq, type Node, type Scalar, visit, type YAMLMap } from "yaml";
import type { RespeltNumber } from "../plan/numbers-as-text.ts";
import { scalarValue } from "./yaml.ts";

/** The places in a manifest whose values become a command line, an environment or part of a request. */
const WORDS = /\/((exec|http|server)\/(argv|args|env|headers|query)|passthrough)\//;
/** An OpenAPI server's variables are text, and have no `type` that says so. */
const SERVER_VARIABLE = /\/servers\/\d+\/variables\/[^/]+\/(default|enum)\//;
/** The arguments of bundled steps that take a value of any type, and write it as text. */
const TEXT_ARGUMENTS = new Map([
  ["fs.write", "content"],
  ["fs.append", "content"],
  ["http.request", "headers"],
]);

/** A number that would not be printed as it was written. */
const isRespelt = ({ value, source }: Scalar): boolean =>
  (typeof value === "number" || typeof value === "bigint") && String(value) !== source;

const isReadAsNumber = (node: Scalar): boolean => typeof scalarValue(node as Scalar.Parsed) !== "string";

export interface Spellings {
  /** The scalars that are to be read as the text that was written. */
  asText: Set<Scalar>;
  /** The other numbers whose spelling is lost. */
  respelt: RespeltNumber[];
}

export function findSpellings(document: Document.Parsed): Spellings {
  const finder = new SpellingFinder(document);
  finder.walk(document.contents, []);
  const respelt = finder.respelt.filter(({ node }) => !finder.asText.has(node) && isReadAsNumber(node));
  return {
    asText: finder.asText,
    respelt: respelt.map(({ node, path }) => ({ path, written: node.source ?? "", offset: node.range?.[0] ?? 0 })),
  };
}

class SpellingFinder {
  readonly asText = new Set<Scalar>();
  readonly respelt: { node: Scalar; path: string[] }[] = [];
  readonly #aliased = new Map<unknown, Node | undefined>();
  readonly #isManifest: boolean;

  /** The document must have been read once already, which refuses circular and explosive aliases. */
  constructor(document: Document.Parsed) {
    this.#isManifest = isMap(document.contents) && document.contents.has("namespace");
    const anchors = new Map<string, Node>();
    visit(document, {
      Node: (_key, node) => {
        if (isAlias(node)) this.#aliased.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
  }

  walk(written: unknown, path: string[]): void {
    const node = this.#resolve(written);
    if (isScalar(node) && isRespelt(node)) {
      const place = `/${path.join("/")}/`;
      if ((this.#isManifest && WORDS.test(place)) || SERVER_VARIABLE.test(place)) this.asText.add(node);
      else this.respelt.push({ node, path });
    }
    if (isSeq(node)) for (const [index, item] of node.items.entries()) this.walk(item, [...path, String(index)]);
    if (!isMap(node)) return;
    this.#readAsSchema(node);
    this.#readAsStep(node);
    for (const { key, value } of node.items) {
      const isMerge = isScalar(key) && typeof key.value === "symbol";
      this.walk(value, isMerge ? path : [...path, String(key)]);
    }
  }

  #resolve(node: unknown): unknown {
    return isAlias(node) ? this.#aliased.get(node) : node;
  }

  #field(map: unknown, name: string): unknown {
    return isMap(map) ? this.#resolve(map.get(name, true)) : undefined;
  }

  #itemsOf(list: unknown): unknown[] {
    return isSeq(list) ? list.items.map((item) => this.#resolve(item)) : [];
  }

  #readAsSchema(schema: YAMLMap): void {
    if (!schema.has("type")) return;
    const single = ["default", "const", "example"].map((keyword) => this.#field(schema, keyword));
    const listed = ["enum", "examples"].flatMap((keyword) => this.#itemsOf(this.#field(schema, keyword)));
    for (const value of [...single, ...listed]) this.#fit(value, schema);
  }

  /** Marks the numbers within a value that its schema allows only as text. */
  #fit(value: unknown, schema: unknown): void {
    if (isScalar(value)) {
      const type = this.#field(schema, "type");
      const types = (isSeq(type) ? this.#itemsOf(type) : [type]).map(String);
      const isNumber = typeof value.value === "number" || typeof value.value === "bigint";
      const takesNumber = types.includes("number") || (types.includes("integer") && typeof value.value === "bigint");
      if (isNumber && types.includes("string") && (!takesNumber || isRespelt(value))) this.asText.add(value);
    }
    for (const item of this.#itemsOf(value)) this.#fit(item, this.#field(schema, "items"));
    if (!isMap(value)) return;
    const properties = this.#field(schema, "properties");
    for (const { key, value: field } of value.items) {
      const fieldSchema = this.#field(properties, String(key)) ?? this.#field(schema, "additionalProperties");
      this.#fit(this.#resolve(field), fieldSchema);
    }
  }

  #readAsStep(step: YAMLMap): void {
    const name = TEXT_ARGUMENTS.get(String(this.#field(step, "use")));
    if (!name) return;
    const argument = this.#field(this.#field(step, "with"), name);
    // An object given as `content` is written as JSON, where a number stays a number.
    const values = name === "headers" && isMap(argument) ? argument.items.map(({ value }) => value) : [argument];
    for (const value of values) if (isScalar(value) && isRespelt(value)) this.asText.add(value);
  }
}
