// Changes one value in the text of a JSON file, which may have comments and trailing commas.

// The package's main file loads its parts in a way that a bundler cannot follow.
import { findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser/lib/esm/main.js";
import { numberLiteralOf } from "../core/json.ts";
import { toJson } from "../core/value.ts";
import { refusal } from "./csv-rows.ts";
import { parseJsonFile } from "./json-file.ts";
import type { Path } from "./key-path.ts";
import { addAfter, continuedAt, type Editor, indentationAt, type NewValue, splice } from "./splice.ts";

export function openJson(text: string): Editor {
  const root = parseJsonFile(text, () => {});
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true }) as Node;
  if (errors.length > 0) throw refusal("It holds more than one value", "Read it as rows, and write those.");
  /** One level of the file's indentation. A file of one line has none. */
  const unit = /[\r\n]([ \t]+)["[{\dtfn-]/.exec(text)?.[1] ?? (tree.children?.length ? "" : "  ");

  function print(newValue: NewValue, isSpread: boolean): string {
    const { value } = newValue;
    const literal = numberLiteralOf(newValue, "value");
    if (literal !== undefined) return literal;
    if (!isSpread || unit === "") return toJson(value);
    return toJson(value, 1).replace(/^ +/gm, (spaces) => unit.repeat(spaces.length));
  }

  function edit(path: Path, newValue: NewValue): string {
    const node = findNodeAtLocation(tree, path);
    if (node) {
      const json = continuedAt(text, node.offset, indentationAt(text, node.offset), print(newValue, true));
      return splice(text, node.offset, node.offset + node.length, json);
    }
    const { offset, length, children = [] } = findNodeAtLocation(tree, path.slice(0, -1)) as Node;
    const key = path.at(-1);
    const label = typeof key === "string" ? `${toJson(key)}:${unit || text.includes('": ') ? " " : ""}` : "";
    const last = children.at(-1);
    if (last) {
      const lastItem = { start: last.offset, end: last.offset + last.length };
      return addAfter(text, lastItem, (hasOwnLine) => label + print(newValue, hasOwnLine));
    }
    if (unit === "") return splice(text, offset + 1, offset + 1, label + print(newValue, false));
    const indentation = indentationAt(text, offset);
    const item = continuedAt(text, offset, indentation + unit, `\n${label}${print(newValue, true)}`);
    // What is between the empty brackets is space and comments, and the item goes after the comments.
    const inside = text.slice(offset + 1, offset + length - 1);
    const at = offset + 1 + inside.trimEnd().length;
    const closesOnItsOwnLine = /[\r\n]\s*$/.test(inside);
    return splice(text, at, at, closesOnItsOwnLine ? item : item + continuedAt(text, offset, indentation, "\n"));
  }

  return { value: root, edit };
}
