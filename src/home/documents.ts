// The YAML and JSON files that tell behest what to do: plans, manifests, settings and what is imported.
import { readFileSync, statSync } from "node:fs";
import { type Document, isMap, isNode, isScalar, isSeq, stringify } from "yaml";
import { BehestError, type Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { isFields, parseJson, type Value } from "../core/value.ts";
import { findNumberInText } from "../plan/numbers-as-text.ts";
import { decodeText } from "./encoding.ts";
import { readText, readUtf8 } from "./files.ts";
import { findSpellings } from "./spelling.ts";
import { scalarValue, YamlSource } from "./yaml.ts";

/** A JSON file that is larger than this was not written by hand. */
const HANDWRITTEN_CHARACTERS = 100_000;

/**
 * JSON's own parser is many times faster. What it refuses goes to the YAML parser, which knows the line. So does a
 * handwritten plan, manifest or config, because JSON's parser passes over a repeated key and a number's spelling.
 */
function parseQuickly(text: string): Value | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  try {
    const data = parseJson(text);
    const isOurs = isFields(data) && ["steps", "capabilities", "policy"].some((key) => key in data);
    return isOurs && text.length < HANDWRITTEN_CHARACTERS ? undefined : data;
  } catch {
    return undefined;
  }
}

/** YAML or JSON. An error names the line. */
export function parseDocument(text: string, name: string): Value {
  const json = parseQuickly(text);
  if (json !== undefined) return json;

  const source: YamlSource = new YamlSource(text, name);
  // A `---` with nothing after it loses nothing.
  const [document, second] = source.documents.filter((candidate) => !isEmpty(candidate));
  if (!document) return null;
  if (second) {
    const suggestion = "Remove the `---`, or give each document a file of its own.";
    source.refuse(second.range[0], "A second YAML document starts here.", suggestion);
  }
  const data = source.toValue(document);
  const { asText, respelt } = findSpellings(document);
  const unclear = findNumberInText(data, respelt);
  if (unclear) {
    const { written, offset } = unclear;
    const problem = `${written} is a number, so it would lose its spelling in the text that it is put into.`;
    source.refuse(offset, problem, `Put it in quotes, as "${written}", or format the number with \`toFixed\`.`);
  }
  if (asText.size === 0) return data;
  return source.toValue(document, { readScalar: (node) => (asText.has(node) ? node.source : scalarValue(node)) });
}

const isEmpty = ({ contents }: Document.Parsed): boolean =>
  contents === null || (isScalar(contents) && contents.type === "PLAIN" && contents.source === "");

function checkFile(file: string): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) {
    throw new BehestError("resource_not_found", `There is no file ${file}.`, { suggestion: "Check the path." });
  }
  if (stats.size > LIMITS.file_bytes) {
    throw new BehestError("validation_error", `${file} is larger than ${LIMITS.file_bytes / 2 ** 20} MB.`, {
      suggestion: "Split it.",
    });
  }
}

/** A document's text, in any encoding that behest reads. */
export async function loadDocumentText(file: string): Promise<string> {
  checkFile(file);
  return (await decodeText(readFileSync(file), file)).text;
}

/** For callers that cannot wait for the decoders to load. It refuses a file that is not UTF-8. */
export function readDocument(file: string): Value {
  checkFile(file);
  return parseDocument(readUtf8(file).text, file);
}

export const toYaml = (value: unknown): string => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });

/** The faults with their file and line. A step can be found by its id as well as by its position. */
export function locate(file: string, faults: (Fault & { path?: PropertyKey[] })[], text?: string): Fault[] {
  if (faults.length === 0) return [];
  const source = new YamlSource(text ?? readText(file), file);
  return faults.map(({ place, path = place.split("."), message, suggestion }) => {
    const line = source.lineAt(offsetOf(source.documents[0]?.contents, path.map(String)));
    return { place: [`${file}:${line}`, place].filter(Boolean).join(": "), message, suggestion };
  });
}

/** Where the deepest part of the path that exists is written. */
function offsetOf(root: unknown, path: string[]): number {
  let node = root;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) && node.items.find((item) => isScalar(item.key) && item.key.source === key);
    const items = isSeq(node) ? node.items : [];
    node = pair ? pair.value : (items.find((item) => isMap(item) && item.get("id") === key) ?? items[Number(key)]);
    const start = pair ? pair.key : node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}
