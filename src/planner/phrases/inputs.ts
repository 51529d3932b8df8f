import type { Schema } from "../../core/schema.ts";
import type { Fields } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";
import { wordsOfName } from "./tokens.ts";

/** What an input takes, which decides the words that can fill it. */
export type InputKind =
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
  | "setting"
  | "list"
  | "data";

export const nonNullTypes = ({ type = [] }: Schema): string[] => [type].flat().filter((name) => name !== "null");

const FORMATS: Record<string, InputKind> = {
  path: "path",
  uri: "url",
  url: "url",
  glob: "glob",
  field: "field",
  revision: "revision",
  text: "data",
};

export function inputKindOf(name: string, schema: Schema): InputKind {
  const [type] = nonNullTypes(schema);
  const { format = "" } = schema;
  if (schema.enum) return "choice";
  if (format === "setting") return "setting";
  if (type === "boolean") return "flag";
  if (type === "integer" || type === "number") return format === "bytes" ? "bytes" : "number";
  if (type === "array" && /^(string|integer|number)$/.test(nonNullTypes(schema.items ?? {}).join())) return "list";
  if (type !== "string") return "data";
  if (Object.hasOwn(FORMATS, format)) return FORMATS[format] as InputKind;
  if (!format.startsWith("date") && name !== "since" && name !== "until") return name === "url" ? "url" : "text";
  const words = wordsOfName(name).toLowerCase();
  if (/\b(since|after|from|start)\b/.test(words)) return "start";
  return /\b(until|before|to|end)\b/.test(words) ? "end" : "date";
}

export const inputsOfKind = ({ inputs }: Capability, kind: InputKind): string[] =>
  Object.keys(inputs).filter((name) => inputKindOf(name, inputs[name] as Schema) === kind);

/** An input that cuts a list short. */
export const isLimitInput = (name: string): boolean =>
  /^(limit|count|top|first|n|max|max.?(count|results|items)|per.?page|page.?size)$/i.test(name);

/** An input that names a person. Where there is one, "my" is a filter and cannot be ignored. */
export const isPerson = (name: string): boolean => /author|user|owner|assignee|creator|customer/i.test(name);

/** The flags of a call that add rows to its list, as `hidden` does. */
export const flagsAddingRows = ({ inputs }: Capability, args: Fields): string[] =>
  Object.keys(args).filter((name) => args[name] === true && /^(include|also)\b/i.test(`${inputs[name]?.description}`));
