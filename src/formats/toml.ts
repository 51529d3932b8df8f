// TOML as data. The parser gives a syntax tree, so a number such as 3.10 keeps its spelling, and a date is the text that
// was written.

import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { type Fields, own, parseNumber, type Value } from "../core/value.ts";
import { layoutOf, setLayout, setSpelling } from "../core/written.ts";
import { refusal } from "./csv-rows.ts";

type Key = string | number;

function put(holder: Fields | Value[], key: Key, value: Value): void {
  // JavaScript puts the names that are whole numbers first, so from the first of those on the order is recorded.
  if (typeof key === "string" && /^\d+$/.test(key) && !layoutOf(holder))
    setLayout(holder, { names: Object.keys(holder) });
  layoutOf(holder)?.names.push(String(key));
  // Assigning to `__proto__` would not make a field.
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The table that the keys lead to. It is made if need be, with those on the way. */
function tableAt(root: Fields, keys: Key[]): Fields {
  let holder = root;
  for (const [at, key] of keys.entries()) {
    if (!Object.hasOwn(holder, key)) put(holder, key, typeof keys[at + 1] === "number" ? [] : {});
    holder = own(holder, String(key)) as Fields;
  }
  return holder;
}

function toValue(node: AST.TOMLContentNode): Value {
  if (node.type === "TOMLInlineTable") return fill({}, node.body);
  if (node.type === "TOMLArray") {
    const items: Value[] = [];
    for (const [index, element] of node.elements.entries()) putNode(items, index, element);
    return items;
  }
  if (node.kind === "string" || node.kind === "boolean") return node.value;
  if (node.kind === "integer") return parseNumber(String(node.bigint));
  // JSON has no `inf`, no `nan` and no dates.
  if (node.kind === "float") return Number.isFinite(node.value) ? node.value : node.number;
  return node.datetime;
}

function putNode(holder: Fields | Value[], key: Key, node: AST.TOMLContentNode): void {
  const value = toValue(node);
  put(holder, key, value);
  const isFloat = node.type === "TOMLValue" && node.kind === "float";
  if (isFloat && node.number !== String(value)) setSpelling(holder, key, node.number);
}

function fill(table: Fields, entries: (AST.TOMLKeyValue | AST.TOMLTable)[]): Fields {
  for (const entry of entries) {
    if (entry.type === "TOMLTable") fill(tableAt(table, entry.resolvedKey), entry.body);
    else {
      const keys = entry.key.keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value));
      putNode(tableAt(table, keys.slice(0, -1)), keys.at(-1) as string, entry.value);
    }
  }
  return table;
}

export function parseToml(text: string): Fields {
  try {
    return fill({}, parseTOML(text, { tomlVersion: "1.1" }).body[0].body);
  } catch (error) {
    throw error instanceof ParseError
      ? refusal(`line ${error.lineNumber}: ${error.message}`, "Correct that line.")
      : error;
  }
}
