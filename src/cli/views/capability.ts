import { toJson, toText } from "../../core/value.ts";
import { showType } from "../../expression/types.ts";
import type { Inspection } from "../../operations/handlers/catalog.ts";
import { isRequired } from "../../plan/inputs.ts";
import { flagOf } from "../../plan/usage.ts";
import { color, indent, oneLine, paint, safeText } from "./text.ts";

function showFlags({ inputs }: Inspection): string[] {
  const flags = Object.entries(inputs).map(([name, input]) => ({ flag: oneLine(flagOf(name, input)), input }));
  const width = Math.min(32, Math.max(...flags.map(({ flag }) => flag.length)));
  return flags.map(({ flag, input }) => {
    const notes = [
      isRequired(input) && "required",
      input.default !== undefined && `default: ${toJson(input.default)}`,
      typeof input.raises === "string" && `makes it ${input.raises}`,
    ].filter(Boolean);
    const note = notes.length > 0 ? color.dim(oneLine(`(${notes.join(", ")})`)) : "";
    return `${flag.padEnd(width)}  ${[oneLine(input.description ?? ""), note].filter(Boolean).join(" ")}`.trimEnd();
  });
}

function showRuns({ exec, http, mcp, steps }: Inspection): string[] {
  const word = (item: NonNullable<typeof exec>["argv"][number]) =>
    typeof item === "object" ? `[${item.flag} ${toText(item.value)}]` : item;
  if (exec) return [exec.argv.map(word).join(" ")];
  if (http) return [`${http.method ?? "GET"} ${http.url}`];
  if (mcp) return [`the tool ${mcp.tool} of ${mcp.server.url ?? mcp.server.command}`];
  return steps?.map(({ id, use = "a value" }) => `${id}: ${use}`) ?? [];
}

export function showCapability(capability: Inspection): string {
  const { id, effect, description, usage, output, examples = [], related, requires, available, origin } = capability;
  const missing = `${requires?.program ?? "A program that it needs"} is not installed. ${requires?.install ?? ""}`;
  const sections: Record<string, string[]> = {
    Usage: [oneLine(usage)],
    Inputs: showFlags(capability),
    Output: output ? [oneLine(showType(output))] : [],
    Runs: showRuns(capability).map(oneLine),
    Ask: examples.slice(0, 5).map((example) => oneLine(`"${typeof example === "string" ? example : example.say}"`)),
    "Inputs can come from": related.producers.length > 0 ? [related.producers.join(", ")] : [],
    "Output can go to": related.consumers.length > 0 ? [related.consumers.join(", ")] : [],
  };
  return [
    `${color.bold(id)}  ${paint(effect)}\n${safeText(description)}`,
    ...(available ? [] : [color.yellow(oneLine(missing))]),
    ...Object.entries(sections)
      .filter(([, lines]) => lines.length > 0)
      .map(([title, lines]) => `${color.bold(`${title}:`)}\n${indent(lines.join("\n"))}`),
    color.dim(oneLine(`Defined in ${origin.file}`)),
  ].join("\n\n");
}
