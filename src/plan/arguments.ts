import { format, type OutputUnit, Validator, type Schema as ValidatorSchema } from "@cfworker/json-schema";
import { isBlob } from "../core/blob.ts";
import { type Fault, faultsError, messageOf } from "../core/errors.ts";
import { typesOf } from "../core/schema.ts";
import { didYouMean, suggest } from "../core/suggest.ts";
import { type Fields, mapParts, own, toJson, type Value } from "../core/value.ts";
import { type Input, type Inputs, isRequired } from "./inputs.ts";

// People write addresses as a browser shows them, such as https://example.com/café, and `URL` encodes those letters.
const isAsciiUri = format.uri as (text: string) => boolean;
format.uri = (text) => isAsciiUri(text.replace(/\P{ASCII}/gu, "x"));

const validators = new WeakMap<Input, Validator>();

/** The validator knows no bigints, and a rounded copy has the same type and range. */
const rounded = (value: Value): Value => (typeof value === "bigint" ? Number(value) : mapParts(value, rounded));

const shown = (value: Value): string => toJson(value).replace(/(?<=^.{60}).+/s, "…");

/** Whether an error only says that a part has an error, which comes next. A field that is not allowed has no other. */
const onlyLeadsOn = ({ keyword }: OutputUnit, next: OutputUnit | undefined): boolean =>
  /^(properties|items|prefixItems|allOf|\$ref)$/.test(keyword) ||
  (keyword === "additionalProperties" && next !== undefined && next.keyword !== "false");

function explain(name: string, input: Input, value: Value, errors: OutputUnit[]): Fault {
  const cause = errors.find((error, at) => !onlyLeadsOn(error, errors[at + 1]));
  const inside = decodeURI(cause?.instanceLocation.slice(1) ?? "").replaceAll("/", ".");
  if (!inside && input.enum) {
    const choices = input.enum.map(String);
    const message = `expected one of ${choices.join(", ")}, but got ${shown(value)}`;
    return { place: name, message, suggestion: didYouMean(String(value), choices) };
  }
  if (!inside && cause?.keyword === "type" && input.type) {
    const types = [input.type].flat();
    // YAML reads `mode: 755` as a number.
    const needsQuotes = types.includes("string") && ["number", "boolean"].includes(typeof value);
    const advice = needsQuotes ? "; put it in quotes" : "";
    const mayBeFile = input.format === "rows" && typeof value === "string";
    const message = `expected ${types.join(" or ")}, but got ${shown(value)}${advice}`;
    return {
      place: name,
      message,
      suggestion: mayBeFile ? "for a file, give the rows that data.read gives" : undefined,
    };
  }
  if (!inside && cause?.keyword === "pattern" && input.description) {
    return { place: name, message: `${shown(value)} does not have the right form`, suggestion: input.description };
  }
  const culprit = inside
    .split(".")
    .slice(1)
    .reduce<Value | undefined>((part, key) => own(part as Fields, key), value);
  const isBadAddress = cause?.keyword === "format" && /"ur[il]"/.test(cause.error);
  const message = isBadAddress
    ? "expected a whole address, such as https://example.com."
    : (cause?.error ?? "does not fit its schema");
  // In a long list, the position alone is of little help.
  return {
    place: name + inside,
    message: typeof culprit === "string" ? `${message} It is ${shown(culprit)}.` : message,
  };
}

export function checkValue(name: string, input: Input, value: Value): Fault[] {
  if (isBlob(value) && input.stream) return [];
  try {
    const validator = validators.get(input) ?? new Validator(input as ValidatorSchema, "2020-12");
    validators.set(input, validator);
    const { valid, errors } = validator.validate(rounded(value));
    return valid ? [] : [explain(name, input, value, errors)];
  } catch (error) {
    return [{ place: name, message: `its schema cannot be used: ${messageOf(error)}` }];
  }
}

/** Null stands for "not given", unless the input's type has it as a value. */
const isGiven = (input: Input, value: Value | undefined): value is Value =>
  value !== undefined && (value !== null || isRequired(input) || typesOf(input).includes("null"));

export const unknownInput = (name: string, inputs: Inputs): Fault => ({
  place: name,
  message: `there is no input \`${name}\``,
  suggestion: suggest(name, Object.keys(inputs)),
});

/** The name under which an input's value is given: that of an alias, if one is used, or else its own. */
function nameUsedFor(name: string, inputs: Inputs, args: Fields): string {
  const alias = Object.keys(args).find((key) => own(inputs, key)?.alias_of === name && args[key] !== null);
  return alias ?? name;
}

/** An argument that is not known yet may turn out to be null, so it proves nothing. */
function checkEither(names: [string, string], args: Fields, pending?: ReadonlySet<string>): Fault[] {
  const given = names.filter((name) => (own(args, name) ?? null) !== null);
  if (given.length === 1 || names.some((name) => pending?.has(name))) return [];
  const [one, other] = names;
  const message =
    given.length === 0 ? `is required, unless \`${other}\` is given` : `cannot be given with \`${other}\``;
  return [{ place: one, message, suggestion: `give either \`${one}\` or \`${other}\`` }];
}

/** The arguments that are unknown, missing or mistyped. Those in `pending` are given, but not known yet. */
export function checkArguments(inputs: Inputs, args: Fields, pending?: ReadonlySet<string>): Fault[] {
  const faults = Object.keys(args)
    .filter((name) => !own(inputs, name))
    .map((name) => unknownInput(name, inputs));
  for (const [name, input] of Object.entries(inputs)) {
    const used = nameUsedFor(name, inputs, args);
    if (used !== name && isGiven(input, own(args, name) ?? undefined)) {
      faults.push({ place: used, message: `is another name for \`${name}\``, suggestion: "give only one of them" });
    }
    if (input.instead_of) faults.push(...checkEither([input.instead_of, name], args, pending));
    const value = own(args, used);
    if (pending?.has(used) || input.alias_of) continue;
    if (isGiven(input, value)) faults.push(...checkValue(used, input, value));
    else if (isRequired(input))
      faults.push({ place: name, message: "is required", suggestion: `give \`${name}\` a value` });
  }
  return faults;
}

/** The arguments with defaults filled in, and without the optional ones that were not given. */
export function withDefaults(inputs: Inputs, args: Fields): Fields {
  const complete: Fields = {};
  for (const [name, input] of Object.entries(inputs)) {
    if (input.alias_of) continue;
    const given = own(args, nameUsedFor(name, inputs, args));
    const value = isGiven(input, given) ? given : input.default;
    if (value !== undefined) complete[name] = value;
  }
  return complete;
}

export function completeArguments(subject: string, inputs: Inputs, args: Fields): Fields {
  const faults = checkArguments(inputs, args);
  if (faults.length > 0) throw faultsError(`The input of ${subject}`, faults);
  return withDefaults(inputs, args);
}

/** A fault for each required input that has no value. The values that are there are not checked again. */
export const missingInputs = (inputs: Inputs, values: Fields): Fault[] =>
  checkArguments(inputs, values, new Set(Object.keys(values)));
