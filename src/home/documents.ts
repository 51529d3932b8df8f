import { statSync } from "node:fs";
import {
  type Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument as parseYaml,
  stringify,
  visit,
} from "yaml";
import { BehestError, type Fault, messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { parseJson, parseNumber, type Value } from "../core/value.ts";
import { readText, readWritten } from "./files.ts";

// At the level "silent", everything after a second `---` would be dropped without an error.
const OPTIONS = { intAsBigInt: true, merge: true, prettyErrors: false, logLevel: "error" } as const;

const narrow = (_key: unknown, value: unknown) => (typeof value === "bigint" ? parseNumber(String(value)) : value);

/** The places in a manifest whose values become a command line, an environment or part of a request. */
const WORDS = /\/((exec|http|server)\/(argv|args|env|headers|query)|passthrough)\//;

/** YAML reads `0755` as 755 and `1.10` as 1.1, and a program would be given those. */
function keepWordsAsWritten(document: Document): void {
  visit(document, {
    Scalar(_, node, path) {
      const isNumeric = typeof node.value === "number" || typeof node.value === "bigint";
      if (!isNumeric || String(node.value) === node.source) return;
      const keys = path.filter(isPair).map(({ key }) => String(key));
      if (WORDS.test(`/${keys.join("/")}/`)) node.value = node.source;
    },
  });
}

function adviceFor(line: string): string {
  if (/[“”‘’]/.test(line)) return "Replace its curly quotes with straight ones.";
  return /[[{,:]\s*\$\{\{/.test(line) ? 'Put the expression in quotes: "${{ … }}".' : "Correct that line.";
}

/** YAML or JSON. An error names the line. */
export function parseDocument(text: string, name: string): Value {
  try {
    // Many times faster on a large file. What it refuses goes to the YAML parser, which knows the line.
    if (/^\s*[{[]/.test(text)) return parseJson(text);
  } catch {}
  const lineCounter = new LineCounter();
  const document = parseYaml(text, { ...OPTIONS, lineCounter });
  const [error] = document.errors;
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    if (error.code === "MULTIPLE_DOCS") {
      throw new BehestError("validation_error", `${name}:${line}: A second YAML document starts here.`, {
        suggestion: "Remove the `---`, or give each document a file of its own.",
      });
    }
    const lines = text.split("\n");
    // Text pasted from a web page can be indented with these, and then fails somewhere further down.
    const pasted = lines.findIndex((written) => /^ *\u00a0/.test(written)) + 1;
    if (pasted) {
      throw new BehestError("validation_error", `${name}:${pasted}: It is indented with no-break spaces.`, {
        suggestion: "Replace them with ordinary spaces.",
      });
    }
    throw new BehestError("validation_error", `${name}:${line}: ${error.message}`, {
      suggestion: adviceFor(lines[line - 1] ?? ""),
    });
  }
  if (/\bnamespace\b/.test(text)) keepWordsAsWritten(document);
  try {
    return document.toJS({ reviver: narrow });
  } catch (cause) {
    throw new BehestError("validation_error", `${name}: ${messageOf(cause)}`, { suggestion: "Check its aliases." });
  }
}

export function readDocument(file: string): Value {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) {
    throw new BehestError("resource_not_found", `There is no file ${file}.`, { suggestion: "Check the path." });
  }
  if (stats.size > LIMITS.file_bytes) {
    throw new BehestError("validation_error", `${file} is larger than ${LIMITS.file_bytes / 2 ** 20} MB.`, {
      suggestion: "Split it.",
    });
  }
  return parseDocument(readWritten(file, "validation_error"), file);
}

export const toYaml = (value: unknown): string => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });

/** The faults with their file and line. A step can be found by its id as well as by its position. */
export function locate(file: string, faults: (Fault & { path?: PropertyKey[] })[]): Fault[] {
  if (faults.length === 0) return [];
  const lineCounter = new LineCounter();
  const { contents } = parseYaml(readText(file), { ...OPTIONS, lineCounter });
  return faults.map(({ place, path = place.split("."), message, suggestion }) => {
    let node: unknown = contents;
    let offset = 0;
    for (const key of path.map(String)) {
      const pair = isMap(node) && node.items.find((item) => isScalar(item.key) && String(item.key.value) === key);
      const items = isSeq(node) ? node.items : [];
      node = pair ? pair.value : (items.find((item) => isMap(item) && item.get("id") === key) ?? items[Number(key)]);
      const start = pair ? pair.key : node;
      if (isNode(start)) offset = start.range?.[0] ?? offset;
    }
    return {
      place: [`${file}:${lineCounter.linePos(offset).line}`, place].filter(Boolean).join(": "),
      message,
      suggestion,
    };
  });
}
