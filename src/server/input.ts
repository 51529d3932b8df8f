import { coerceFields } from "../core/coerce.ts";
import { type Fault, faultsError } from "../core/errors.ts";
import { LIMITS, tooDeep } from "../core/limits.ts";
import { type Fields, mapValues, own } from "../core/value.ts";
import type { TakesInputs } from "../operations/inputs.ts";
import type { HttpRoute } from "../operations/operation.ts";
import { checkArguments, withDefaults } from "../plan/arguments.ts";
import { type Input, type Inputs, isRequired } from "../plan/inputs.ts";

/** What a route or an MCP tool takes. */
export interface RequestShape extends Pick<HttpRoute, "aliases" | "adapt"> {
  inputs: Inputs;
}

/** Declared inputs as a manifest would write them, so that they are checked like a capability's. */
export function toInputs({ args = [], options = [] }: TakesInputs): Inputs {
  const required = args.filter(({ presence }) => presence === "plain");
  const entries = [...args, ...options].map((input) => [
    input.name,
    { ...input.schema, optional: !required.includes(input) },
  ]);
  return Object.fromEntries(entries);
}

/** Checks a request, and gives its input. An unknown name is an error, as it is on the command line. */
export function readInput({ inputs, aliases, adapt }: RequestShape, given: Fields, fromPath: Fields = {}): Fields {
  const refuse = (faults: Fault[]) => faultsError("The request", faults, "invalid_argument");
  if (tooDeep(given, LIMITS.depth)) throw refuse([{ place: "", message: `is nested more than ${LIMITS.depth} deep` }]);
  const renamed = Object.entries(adapt?.(given) ?? given).map(([name, value]) => [own(aliases, name) ?? name, value]);
  // A query has only text, and models and some hosts send an object as its JSON text.
  const input = coerceFields({ ...Object.fromEntries(renamed), ...fromPath }, inputs);
  const faults = checkArguments(inputs, input);
  if (faults.length > 0) throw refuse(faults);
  return withDefaults(inputs, input);
}

/** The inputs as a JSON Schema, for the OpenAPI document and the list of tools. */
export function toJsonSchema(inputs: Inputs) {
  const properties = mapValues(inputs, ({ optional, ...schema }) => schema);
  const required = Object.keys(inputs).filter((name) => isRequired(inputs[name] as Input));
  return { type: "object" as const, properties, required };
}
