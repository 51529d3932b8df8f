import { CallFailure } from "../core/call-failure.ts";
import { messageOf } from "../core/errors.ts";
import { parseJson, type Value } from "../core/value.ts";
import type { Parser } from "../plan/capability.ts";

const text = (output: string): string => output.replace(/\r?\n$/, "");
const lines = (output: string): string[] => (output === "" ? [] : text(output).split(/\r?\n/));
const json = (output: string): Value => (output.trim() === "" ? null : parseJson(output.trim()));

export const PARSERS: Record<string, (output: string) => Value> = {
  verbatim: (output) => output,
  text,
  lines,
  json,
  jsonl: (output) => lines(output).flatMap((line) => (line.trim() === "" ? [] : [json(line)])),
  auto(output) {
    try {
      return json(output);
    } catch {
      return text(output);
    }
  },
};

export async function loadParser(parser: Parser): Promise<(output: string) => Value> {
  if (parser === "csv") return (await import("../formats/csv.ts")).parseCsv;
  if (parser !== "yaml") return PARSERS[parser] ?? text;
  const { parseDocument } = await import("../home/documents.ts");
  return (output) => parseDocument(output, "the output");
}

/** The message quotes nothing of the output but through `redact`: a parser's excerpt could cut a secret in two. */
export function parseAs(
  parser: string,
  parse: (output: string) => Value,
  output: string,
  redact: (text: string) => string,
): Value {
  try {
    return parse(output);
  } catch (error) {
    const safe = redact(output);
    const reason = safe === output ? ` (${messageOf(error)})` : "";
    throw new CallFailure(`The output is not ${parser.toUpperCase()}${reason}. It starts: ${safe.slice(0, 200)}`, {
      suggestion: "Check the manifest's `parse`, and that the call asks for that format.",
      outcomeUnknown: true,
    });
  }
}
