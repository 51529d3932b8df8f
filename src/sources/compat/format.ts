// compat/ reads the plugin files of other tools (supercli, Uni-CLI, xcli and Airlock) and gives behest manifests.
// Start here, with what each reader implements and the helpers that they share. plugin/scan.ts calls the readers.

import * as z from "zod";
import type { JsonType } from "../../core/schema.ts";
import { type Fields, own, toJson, type Value } from "../../core/value.ts";
import { asTemplate, escapeTemplate } from "../../expression/template.ts";
import type { Input } from "../../plan/inputs.ts";
import { type Imported, toName } from "../source.ts";

/** What one file gives to the plugin `name`. */
export interface PluginPart extends Imported {
  name: string;
  /** Other files that it includes, which are not plugins by themselves. */
  includes?: string[];
}

/** Reads a file of one format, and gives nothing for a file of another. */
export type PluginFormat = (document: Fields, file: string) => PluginPart[] | undefined;

export function unsupported(reason: string): never {
  throw new Error(reason);
}

/** Text, as people write it in YAML, where a bare number or boolean may be meant as text. */
export const looseText = z.union([z.string(), z.number(), z.bigint(), z.boolean()]).transform(String);
export const optionalText = looseText.nullish().transform((text) => text ?? undefined);
export const value = z.custom<Value>();

const TYPES: Record<string, JsonType> = {
  int: "integer",
  integer: "integer",
  float: "number",
  number: "number",
  bool: "boolean",
  boolean: "boolean",
  flag: "boolean",
  array: "array",
  "string[]": "array",
  object: "object",
};

/** The keys of a parameter that all the formats have in common. */
export const parameterShape = z.object({
  type: z.string().nullish(),
  description: optionalText,
  required: z.boolean().nullish(),
  default: value.optional(),
  choices: z.array(value).nullish(),
});

function asType(given: Value, type: JsonType): Value {
  if (type === "string") return typeof given === "object" ? toJson(given) : String(given);
  if (typeof given !== "string") return given;
  if (type === "array") return given.split(",");
  if (type === "boolean") return given === "true";
  return Number.isNaN(Number(given)) ? null : Number(given);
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

/**
 * Rewrites another tool's template as one of behest's. `pattern` matches a placeholder and captures its name, and `fill`
 * gives the expression for that name. A placeholder for which it gives nothing stays as text.
 */
export function convertPlaceholders(text: string, pattern: RegExp, fill: (name: string) => string | undefined): string {
  let converted = "";
  let at = 0;
  for (const { 0: written, 1: name = "", index } of text.matchAll(pattern)) {
    const source = fill(name);
    if (source === undefined) continue;
    converted += escapeTemplate(text.slice(at, index)) + asTemplate(source);
    at = index + written.length;
  }
  return converted + escapeTemplate(text.slice(at));
}
