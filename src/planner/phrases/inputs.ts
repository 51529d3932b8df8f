import type { Schema } from "../../expression/schema.ts";
import type { Capability } from "../../plan/capability.ts";
import { wordsOfName } from "./tokens.ts";

/** What an input takes, which decides the words that can fill it. */
export type Kind =
  | "choice"
  | "flag"
  | "number"
  | "bytes"
  | "path"
  | "url"
  | "glob"
  | "field"
  | "revision"
  | "start"
  | "end"
  | "date"
  | "text"
  | "list"
  | "data";

export const typesOf = ({ type = [] }: Schema): string[] => [type].flat().filter((name) => name !== "null");

const FORMATS: Record<string, Kind> = {
  path: "path",
  uri: "url",
  url: "url",
  glob: "glob",
  field: "field",
  revision: "revision",
  text: "data",
};

export function kindOf(name: string, schema: Schema): Kind {
  const [type] = typesOf(schema);
  const { format = "" } = schema;
  if (schema.enum) return "choice";
  if (type === "boolean") return "flag";
  if (type === "integer" || type === "number") return format === "bytes" ? "bytes" : "number";
  if (type === "array" && /^(string|integer|number)$/.test(typesOf(schema.items ?? {}).join())) return "list";
  if (type !== "string") return "data";
  if (Object.hasOwn(FORMATS, format)) return FORMATS[format] as Kind;
  if (!format.startsWith("date") && name !== "since" && name !== "until") return name === "url" ? "url" : "text";
  const words = wordsOfName(name).toLowerCase();
  return /\b(since|after|from|start)\b/.test(words)
    ? "start"
    : /\b(until|before|to|end)\b/.test(words)
      ? "end"
      : "date";
}

export const inputsOfKind = ({ inputs }: Capability, kind: Kind): string[] =>
  Object.keys(inputs).filter((name) => kindOf(name, inputs[name] as Schema) === kind);

/** An input that cuts a list short. */
export const isCap = (name: string): boolean =>
  /^(limit|count|top|first|n|max|max.?(count|results|items)|per.?page|page.?size)$/i.test(name);

/** An input that names a person, beside which "my" is not idle. */
export const isPerson = (name: string): boolean => /author|user|owner|assignee|creator|customer/i.test(name);
