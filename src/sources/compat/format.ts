import * as z from "zod";
import type { JsonType } from "../../core/schema.ts";
import { type Fields, own, toJson, type Value } from "../../core/value.ts";
import { asTemplate, escapeTemplate } from "../../expression/template.ts";
import type { Input } from "../../plan/inputs.ts";
import { type Imported, toName } from "../source.ts";

/** What one file gives to the plugin `name`. */
export interface PluginPart extends Imported {
  name: string;
  /** Other files that it took in, and that are not plugins by themselves. */
  includes?: string[];
}

/** Reads a file of one format, and gives nothing for a file of another. */
export type PluginFormat = (document: Fields, file: string) => PluginPart[] | undefined;

export function unsupported(reason: string): never {
  throw new Error(reason);
}

/** Text, as people write it in YAML: a number or a boolean may be meant as text. */
export const word = z.union([z.string(), z.number(), z.bigint(), z.boolean()]).transform(String);
export const prose = word.nullish().transform((text) => text ?? undefined);
export const value = z.custom<Value>();

const TYPES: Record<string, JsonType> = {
  ...{ int: "integer", integer: "integer", float: "number", number: "number" },
  ...{ bool: "boolean", boolean: "boolean", flag: "boolean", array: "array", "string[]": "array", object: "object" },
};

/** The description of a parameter that all the formats share. */
export const parameterShape = z.object({
  type: z.string().nullish(),
  description: prose,
  required: z.boolean().nullish(),
  default: value.optional(),
  choices: z.array(value).nullish(),
});

function asType(given: Value, type: JsonType): Value {
  if (type === "string") return typeof given === "object" ? toJson(given) : String(given);
  if (typeof given !== "string") return given;
  if (type === "array") return given.split(",");
  return type === "boolean" ? given === "true" : Number.isNaN(Number(given)) ? null : Number(given);
}

export function toInput({ description, required, choices, ...parameter }: z.infer<typeof parameterShape>): Input {
  const type = own(TYPES, parameter.type ?? "") ?? "string";
  const input: Input = { type, description };
  if (type === "array") input.items = choices?.length ? { enum: choices.map(String) } : {};
  else if (choices?.length) input.enum = choices.map((choice) => asType(choice, type));
  const preset = parameter.default ?? "";
  const fallback = preset === "" ? null : asType(preset, type);
  if (fallback !== null) input.default = fallback;
  else if (!required) input.optional = true;
  return input;
}

export const inputName = (name: string): string => toName(name.replace(/^-+/, ""));

export const hole = asTemplate;

/** Another tool's template as ours. `pattern` has one group, and a match that `fill` declines stays text. */
export function convertHoles(text: string, pattern: RegExp, fill: (name: string) => string | undefined): string {
  let converted = "";
  let at = 0;
  for (const { 0: written, 1: name = "", index } of text.matchAll(pattern)) {
    const source = fill(name);
    if (source === undefined) continue;
    converted += escapeTemplate(text.slice(at, index)) + hole(source);
    at = index + written.length;
  }
  return converted + escapeTemplate(text.slice(at));
}
