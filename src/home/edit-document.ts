import { existsSync } from "node:fs";
import { type Document, parseDocument as parseYaml, visit } from "yaml";
import { toJson } from "../core/value.ts";
import { parseDocument } from "./documents.ts";
import { readUtf8 } from "./files.ts";
import { unwrap } from "./pasted-text.ts";

export interface EditableDocument {
  document: Document;
  /** The file as it was, or null if there was none. */
  before: string | null;
  /** The file's new content. It keeps the comments, the numbers' spelling, the line ends and the byte-order mark. */
  print(): string;
}

/** Opens a manifest or a config to change a part of it. A file that is malformed or not UTF-8 is refused. */
export function openForEdit(file: string, whenMissing = ""): EditableDocument {
  const saved = existsSync(file) ? readUtf8(file) : undefined;
  const text = saved?.text ?? whenMissing;
  const mark = saved?.encoding.hasMark ? "\ufeff" : "";
  // This throws, with the line that is at fault.
  parseDocument(text, file);
  const document = parseYaml(unwrap(text), { intAsBigInt: true, uniqueKeys: false });
  printNumbersAsWritten(document);
  return {
    document,
    before: saved ? mark + text : null,
    print() {
      const yaml = document.toString({ lineWidth: 0 });
      const printed = /\.json$/i.test(file) ? toJson(parseDocument(yaml, file), 2) : yaml;
      return mark + (text.includes("\r\n") ? printed.replaceAll("\n", "\r\n") : printed);
    },
  };
}

/** The library would print 0755 as 755, so such numbers get a tag of their own that prints what was written. */
function printNumbersAsWritten(document: Document): void {
  class Written {
    constructor(readonly text: string) {}
  }
  document.schema.tags.unshift({
    tag: "tag:yaml.org,2002:float",
    default: true,
    identify: (value) => value instanceof Written,
    resolve: (text) => text,
    stringify: ({ value }) => (value as Written).text,
  });
  visit(document, {
    Scalar(key, node) {
      const isNumber = typeof node.value === "number" || typeof node.value === "bigint";
      if (key !== "key" && isNumber && String(node.value) !== node.source) node.value = new Written(node.source ?? "");
    },
  });
}
