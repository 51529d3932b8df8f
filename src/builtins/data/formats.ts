import { extname } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { own, parseJson, toJson, type Value } from "../../core/value.ts";
import { parseYaml } from "../../formats/yaml.ts";
import type { BuiltinCall } from "../builtin.ts";
import { decode, loadBytes, writeFile } from "../files.ts";

interface DataFormat {
  parse(text: string, name: string): Value | Promise<Value>;
  print(value: Value): string | Promise<string>;
}

const rowsOf = (value: Value): Value[] => (Array.isArray(value) ? value : [value]);

const table = (separator: string): DataFormat => ({
  parse: async (text) => (await import("../../formats/csv.ts")).parseCsv(text),
  print: async (value) => (await import("../../formats/csv.ts")).toCsv(rowsOf(value), separator),
});

function parseLine(line: string, index: number): Value[] {
  try {
    return line.trim() ? [parseJson(line)] : [];
  } catch (error) {
    throw new Error(`line ${index + 1}: ${messageOf(error)}`);
  }
}

const FORMATS: Record<string, DataFormat> = {
  json: { parse: (text) => parseJson(text), print: (value) => `${toJson(value, 2)}\n` },
  jsonl: {
    parse: (text) => text.split("\n").flatMap(parseLine),
    print: (value) => rowsOf(value).reduce<string>((text, row) => `${text}${toJson(row)}\n`, ""),
  },
  yaml: {
    parse: parseYaml,
    print: async (value) =>
      (await import("yaml")).stringify(value, { aliasDuplicateObjects: false, compat: "yaml-1.1" }),
  },
  csv: table(","),
  tsv: table("\t"),
};

function formatOf({ path = "", format }: { path?: string; format?: string }): DataFormat {
  const extension = extname(path).slice(1).toLowerCase();
  const found = own(FORMATS, format ?? own({ yml: "yaml", ndjson: "jsonl" }, extension) ?? extension);
  if (found) return found;
  throw new BehestError("validation_error", `The name ${path} does not tell its format.`, {
    suggestion: `Set \`format\` to one of ${Object.keys(FORMATS).join(", ")}, as in \`--input format=csv\`.`,
  });
}

export async function read({ args, session }: BuiltinCall<"data.read">): Promise<Value> {
  const { parse } = formatOf(args);
  const saved = decode(await loadBytes(session.guard.path(args.path)), args.path);
  // Pasted from a chat with its Markdown fence.
  const text = /^```\w*\r?\n(.*\n)```\s*$/s.exec(saved)?.[1] ?? saved;
  try {
    return await parse(text, args.path);
  } catch (error) {
    const suggestion = (error instanceof BehestError && error.suggestion) || "Correct the file, or set `format`.";
    throw new CallFailure(`Cannot read ${args.path}: ${messageOf(error)}`, { suggestion });
  }
}

function isJson(text: string): boolean {
  try {
    return parseJson(text) !== undefined;
  } catch {
    return false;
  }
}

export async function write(call: BuiltinCall<"data.write">) {
  const { value, path } = call.args;
  // Text is written as it is, unless that would make a JSON file that is not JSON.
  const isReady = typeof value === "string" && (!/\.json$/i.test(path) || isJson(value));
  const text = isReady ? value : await formatOf(call.args).print(value);
  return writeFile(call, call.session.guard.path(path), () => [text]);
}

export const format = async ({ args }: BuiltinCall<"data.format">) => formatOf(args).print(args.value);
