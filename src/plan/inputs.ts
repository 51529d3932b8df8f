import type { Schema } from "../core/schema.ts";
import type { Effect } from "./effect.ts";

export interface Input extends Schema {
  /** The effect that a call has when this input is true, or when it has one of the listed values. */
  raises?: Effect | Record<string, Effect>;
  /** It takes a large or binary output as it is stored, without loading it. */
  stream?: boolean;
  /** Its values are a program's own arguments, and may start with a dash. */
  raw?: boolean;
  /** It is code, such as a script or SQL. A plan must spell it out, so that no value can become a part of it. */
  literal?: boolean;
  /** It is another name for this input, which gets its value. */
  alias_of?: string;
  /** A call gives either this input or the one named. */
  instead_of?: string;
}

export type Inputs = Record<string, Input>;

export const isRequired = (input: Input): boolean => !input.optional && input.default === undefined;

/** A path that is the whole working folder unless it is given, such as where `fs.find` looks. */
export const defaultsToWorkingFolder = (input: Input): boolean => input.format === "path" && input.default === ".";
