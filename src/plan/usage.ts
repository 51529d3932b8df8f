import type { Capability } from "./capability.ts";
import { type Input, isRequired } from "./inputs.ts";

/** The flags of `behest run` itself, and whether a value follows each. */
export const OWN_FLAGS: Record<string, "switch" | "value"> = {
  "--json": "switch",
  "--human": "switch",
  "--compact": "switch",
  "--events": "switch",
  "--preview": "switch",
  "--yes": "switch",
  "-y": "switch",
  "--help": "switch",
  "--format": "value",
  "--select": "value",
  "--cwd": "value",
  "--input": "value",
};

/** An input that is named like one of behest's own flags is given with `--input`. */
export const hasFlag = (name: string): boolean => !Object.hasOwn(OWN_FLAGS, `--${name}`);

/** How an input is given on the command line, such as `--limit <integer>`. */
export function flagOf(name: string, input: Input): string {
  const single = input.type === "array" ? (input.items ?? {}) : input;
  const kind = single.enum?.join("|") ?? single.format ?? [single.type ?? "value"].flat().join("|");
  if (!hasFlag(name)) return `--input ${name}=<${kind}>`;
  if (input.type === "boolean") return input.default === true ? `--no-${name}` : `--${name}`;
  return `--${name} <${kind}>${input.type === "array" ? "…" : ""}`;
}

export function usageOf({ id, inputs }: Capability): string {
  const flags = Object.entries(inputs).map(([name, input]) => ({
    flag: flagOf(name, input),
    required: isRequired(input),
  }));
  const optional = flags.filter(({ required }) => !required).map(({ flag }) => `[${flag}]`);
  const required = flags.filter(({ required }) => required).map(({ flag }) => flag);
  return ["behest", ...id.split("."), ...required, ...(optional.length > 4 ? ["[options]"] : optional)].join(" ");
}
