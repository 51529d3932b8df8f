import { isBlob } from "../core/blob.ts";
import { BehestError, messageOf } from "../core/errors.ts";
import { asRows, columnsOf } from "../core/rows.ts";
import { type Fields, isFields, own, toJson, toText, type Value } from "../core/value.ts";
import { spellingOf } from "../core/written.ts";
import { parseTemplate, render } from "../expression/template.ts";
import type { PlanWithVerdict } from "../operations/shown-plan.ts";
import { toMermaid } from "../plan/mermaid.ts";
import { safeText } from "./views/text.ts";

type Writer = (data: Value) => string | Promise<string>;

/** A job's rows are its output, and a lone value is one row. */
function rowsOf(data: Value): Fields[] {
  const result = isFields(data) && isFields(data.job) ? (data.job.output ?? null) : data;
  if (isBlob(result)) {
    throw new BehestError(
      "invalid_argument",
      "The result is too large, or not text, so it cannot be printed as rows.",
      {
        suggestion:
          "The command itself succeeded. Get the result with `behest jobs output last`, or save it with data.write.",
        data,
      },
    );
  }
  return asRows(Array.isArray(result) ? result : [result]);
}

function toMarkdown(rows: Fields[]): string {
  const columns = columnsOf(rows);
  const cell = (text: string) => text.replace(/[\\|<>[\]`*_]/g, "\\$&").replace(/\r?\n/g, "<br>");
  const body = rows.map((row) => columns.map((column) => cell(spellingOf(row, column) ?? toText(own(row, column)))));
  const lines = rows.length === 0 ? [] : [columns.map(cell), columns.map(() => "---"), ...body];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function mermaid(data: Value): string {
  const { plan } = (data ?? {}) as Partial<PlanWithVerdict>;
  if (Array.isArray(plan?.steps)) return toMermaid(plan);
  throw new BehestError("invalid_argument", "Only a plan can be drawn.", { suggestion: "Use another --format.", data });
}

/** `table` and `json` are the two usual outputs, and need no writer. */
const WRITERS: Record<string, Writer | undefined> = {
  table: undefined,
  json: undefined,
  jsonl: (data) =>
    rowsOf(data)
      .map((row) => toJson(row))
      .join("\n"),
  yaml: async (data) =>
    (await import("../formats/yaml-output.ts")).toYamlData(data, { lineWidth: 0 }).replace(/\n$/, ""),
  csv: async (data) => (await import("../formats/csv-output.ts")).toCsv(rowsOf(data)).replace(/\n$/, ""),
  md: (data) => toMarkdown(rowsOf(data)),
  mermaid,
};

/** Checks `--select` and `--format`, and gives the functions that apply them to a result. */
export function shaping(expression: string | undefined, format = "json", { isCall = false } = {}) {
  if (!Object.hasOwn(WRITERS, format)) {
    throw new BehestError("invalid_argument", `There is no format \`${format}\`.`, {
      suggestion: `Use one of ${Object.keys(WRITERS).join(", ")}. (A capability's own \`format\` is \`--input format=…\`.)`,
    });
  }
  const template = expression === undefined || expression.includes("${{") ? expression : `\${{ ${expression} }}`;
  // A bad `--select` fails before the capability is known, and may have been meant for one of its inputs.
  const inputAdvice = isCall ? " (A capability's own `select` is `--input select=…`.)" : "";
  const selecting = <T>(work: () => T, data?: Value): T => {
    try {
      return work();
    } catch (error) {
      const suggestion =
        data === undefined ? `The result is called \`data\`.${inputAdvice}` : "The command itself succeeded.";
      throw new BehestError("invalid_argument", `--select: ${messageOf(error)}`, { suggestion, data });
    }
  };
  // Loading the parser takes a tenth of a short command, so a plain `--format` does without it.
  if (template !== undefined) selecting(() => parseTemplate(template));
  const writer = WRITERS[format];
  return {
    select: (data: Value) =>
      template === undefined ? data : selecting(() => render(template, { ...(isFields(data) && data), data }), data),
    write: writer && (async (data: Value) => (process.stdout.isTTY ? safeText : String)(await writer(data))),
  };
}
