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
  if (parser === "csv") {
    const { parseCsv } = await import("../formats/csv.ts");
    // A program's call has no input that could settle a doubtful row, so every row that it prints is a record.
    return (output) => parseCsv(output, { keepRows: "all" });
  }
  if (parser !== "yaml") return PARSERS[parser] ?? text;
  const { parseYamlData } = await import("../home/yaml.ts");
  return (output) => parseYamlData(output, "the output");
}

/**
 * Parses an output, or fails with its start. The parser's own message is left out if the output holds a secret, since
 * its excerpt could cut the secret in two, and `redact` would then miss it.
 */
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
