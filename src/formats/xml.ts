// XML as data. XML does not say whether an element can be repeated, or whether `007` is a number. So the elements inside
// another are always lists, and every value is text. Nothing that a DOCTYPE declares is expanded or fetched.

import { SaxesParser } from "saxes";
import { didYouMean } from "../core/suggest.ts";
import type { Fields, Value } from "../core/value.ts";
import { refusal } from "./csv-rows.ts";
import { checkMemory } from "./memory.ts";
import { collectRows } from "./table.ts";

const MAX_DEPTH = 500;
/** What each takes, as it is parsed and as a value. */
const BYTES = { element: 280, attribute: 100 };

interface Element {
  name: string;
  attributes: Record<string, string>;
  content: (Element | string)[];
  /** All the elements that the same names lead to share this, so that they all read as objects or all as text. */
  kind: Kind;
}

interface Kind {
  isObject: boolean;
  inner: Map<string, Kind>;
}

const newKind = (): Kind => ({ isObject: false, inner: new Map() });
const childrenOf = ({ content }: Element): Element[] => content.filter((part) => typeof part !== "string");
const allTextOf = ({ content }: Element): string =>
  content.map((part) => (typeof part === "string" ? part : allTextOf(part))).join("");

/** An element's text. Where that has elements within it, as a paragraph has, it includes theirs. */
function textOf(element: Element): string | undefined {
  const hasOwnText = element.content.some((part) => typeof part === "string" && part.trim() !== "");
  return hasOwnText || !element.kind.isObject ? allTextOf(element) : undefined;
}

function parseTree(xml: string): Element {
  const document: Element = { name: "", attributes: {}, content: [], kind: newKind() };
  const open = [document];
  const parser = new SaxesParser({ xmlns: false });
  let bytes = 0;
  let advice = "Correct that line.";
  const addText = (text: string) => void open.at(-1)?.content.push(text);
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("closetag", () => void open.pop());
  parser.on("doctype", () => {
    advice = "Correct that line. The entities that a DOCTYPE declares are never expanded or fetched.";
  });
  parser.on("error", ({ message }) => {
    throw refusal(`line ${message.replace(/\.$/, "")}`, advice);
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (open.length > MAX_DEPTH) throw refusal(`It is nested more than ${MAX_DEPTH} deep`, "Check its end tags.");
    const attributeCount = Object.keys(attributes).length;
    bytes += BYTES.element + attributeCount * BYTES.attribute;
    checkMemory(bytes, "elements");
    const parent = open.at(-1) ?? document;
    const kind = parent.kind.inner.get(name) ?? newKind();
    parent.kind.inner.set(name, kind);
    parent.kind.isObject = true;
    kind.isObject ||= attributeCount > 0;
    const element = { name, attributes, content: [], kind };
    parent.content.push(element);
    open.push(element);
  });
  // Nothing may come before the declaration, but a pasted text often starts with an empty line.
  parser.write(xml.replace(/^\s+(?=<\?xml)/, "")).close();
  return childrenOf(document)[0] as Element;
}

function toValue(element: Element): Value {
  const text = textOf(element);
  if (!element.kind.isObject) return text ?? "";
  const fields = Object.entries(element.attributes).map(([name, value]): [string, Value] => [`@${name}`, value]);
  if (text !== undefined) fields.push(["#text", text]);
  const lists = new Map<string, Value[]>();
  for (const child of childrenOf(element)) {
    const list = lists.get(child.name) ?? [];
    list.push(toValue(child));
    lists.set(child.name, list);
  }
  return Object.fromEntries([...fields, ...lists]);
}

/** The outermost elements with this name. */
const findElements = (element: Element, name: string): Element[] =>
  element.name === name ? [element] : childrenOf(element).flatMap((child) => findElements(child, name));

const namesWithin = ({ inner }: Kind): string[] => [...inner].flatMap(([name, kind]) => [name, ...namesWithin(kind)]);

/** Each text within an element, under a name such as `author.name` or `price@currency`. */
function* cellsOf(element: Element, path = ""): Generator<[name: string, text: string]> {
  const text = textOf(element);
  if (text !== undefined) yield [path || element.name, text];
  for (const [name, value] of Object.entries(element.attributes)) yield [`${path}@${name}`, value];
  const counts = new Map<string, number>();
  for (const child of childrenOf(element)) {
    const count = (counts.get(child.name) ?? 0) + 1;
    counts.set(child.name, count);
    // A repeated element is named as a repeated column is, but with a sign that no element's name can have.
    const name = count > 1 ? `${child.name}#${count}` : child.name;
    yield* cellsOf(child, path ? `${path}.${name}` : name);
  }
}

function tableOf(root: Element, name: string, notify: (notice: string) => void): Fields[] {
  const records = findElements(root, name);
  const columns = new Set<string>();
  for (const record of records) for (const [column] of cellsOf(record)) columns.add(column);
  const names = [...columns];
  const repeated = names.find((column) => column.includes("#"));
  if (repeated) notify(`An element that is repeated within a row has a column for each time, such as ${repeated}.`);
  if (records.length === 0) {
    // A feed may have no items today, but a name that is nearly there is a slip.
    const known = [root.name, ...namesWithin(root.kind)];
    const prefixed = known.find((other) => other.endsWith(`:${name}`));
    const nearName = didYouMean(prefixed ?? name, known);
    if (nearName) throw refusal(`It has no element called ${name}`, `Check the input \`element\`: ${nearName}`);
    notify(`It has no element called ${name}, so there are no rows.`);
  }
  return collectRows({ names }, function* (maker) {
    for (const record of records) {
      const cells = new Map(cellsOf(record));
      yield maker.make(names.map((column) => cells.get(column) ?? ""));
    }
  });
}

/** The whole document, or a table with a row for each element that is called `rowElement`. */
export function parseXml(xml: string, rowElement: string | undefined, notify: (notice: string) => void): Value {
  const root = parseTree(xml);
  return rowElement === undefined ? { [root.name]: toValue(root) } : tableOf(root, rowElement, notify);
}
