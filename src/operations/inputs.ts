// How an operation declares its inputs. Each declaration is a JSON Schema for the HTTP API and its OpenAPI document,
// an argument or flag for the command line, and a TypeScript type for the library and the handler.

import type { Schema } from "../core/schema.ts";
import type { Fields, Value } from "../core/value.ts";

export interface InputDetails {
  /** The surfaces that do not offer it. The library offers every input. */
  notIn?: ("cli" | "http")[];
  /** What the command line's help calls its value, as in `--since <time>`. */
  label?: string;
  /** Its long flag, if that is not its name. */
  flag?: string;
  /** Its one-letter flag. */
  short?: string;
  /** On the command line it is several words, which are joined with this. */
  joinedBy?: string;
  /** On the command line, its items can also be separated by commas. */
  commas?: true;
}

type Presence = "plain" | "optional" | "defaulted";

export interface OperationInput<Name extends string = string, T = unknown, P extends Presence = Presence>
  extends InputDetails {
  name: Name;
  schema: Schema;
  presence: P;
  /** Never set. It only carries the input's type. */
  type?: T;
}

/** Makes the function that declares inputs of one type. */
export const inputOfType =
  <T>(schema: Schema) =>
  <Name extends string>(name: Name, description = "", details?: InputDetails): OperationInput<Name, T, "plain"> => ({
    ...details,
    name,
    schema: description ? { ...schema, description } : schema,
    presence: "plain",
  });

export const text = inputOfType<string>({ type: "string" });
export const texts = inputOfType<string[]>({ type: "array", items: { type: "string" } });
export const flag = inputOfType<boolean>({ type: "boolean" });
export const count = inputOfType<number>({ type: "integer", minimum: 1 });
export const countFromZero = inputOfType<number>({ type: "integer", minimum: 0 });
export const fields = inputOfType<Fields>({ type: "object" });
export const textFields = inputOfType<Record<string, string>>({
  type: "object",
  additionalProperties: { type: "string" },
});
export const choice = <const Choices extends readonly string[]>(choices: Choices) =>
  inputOfType<Choices[number]>({ type: "string", enum: [...choices] });

/** An argument that can be left out. Options always can. */
export const optional = <Name extends string, T>(
  input: OperationInput<Name, T>,
): OperationInput<Name, T, "optional"> => ({
  ...input,
  presence: "optional",
});

export const withDefault = <Name extends string, T extends Value>(
  input: OperationInput<Name, T>,
  value: T,
): OperationInput<Name, T, "defaulted"> => ({
  ...input,
  schema: { ...input.schema, default: value },
  presence: "defaulted",
});

const pageSize = inputOfType<number>({ type: "integer", minimum: 1, maximum: 10_000 });
export const limit = (usual: number) => withDefault(pageSize("limit", "how many to give", { label: "n" }), usual);

/** The inputs of something that is declared with `args` and `options`. */
export interface TakesInputs {
  /** In the order of the library method's parameters, and of the command's arguments. */
  args?: readonly OperationInput[];
  /** The fields of the library method's last parameter, and the command's flags. */
  options?: readonly OperationInput[];
}

type Declared<List> = List extends readonly (infer Input extends OperationInput)[] ? Input : never;
type TypeOf<Input> = Input extends OperationInput<string, infer T> ? T : never;
type ValuesOf<Inputs extends OperationInput> = { [Input in Inputs as Input["name"]]: TypeOf<Input> };
type Args<T> = T extends { args: infer List } ? Declared<List> : never;
type Options<T> = T extends { options: infer List } ? Declared<List> : never;
/** The inputs that have a value by the time that a handler sees them. */
type Certain<T> = Exclude<Args<T>, { presence: "optional" }> | Extract<Options<T>, { presence: "defaulted" }>;

/** The input as a handler gets it: one object, with the defaults filled in. */
export type InputOf<T> = ValuesOf<Certain<T>> & Partial<ValuesOf<Exclude<Args<T> | Options<T>, Certain<T>>>>;

/** The input of each operation in a group, by the operation's name. */
export type InputsOf<Group> = { [Name in keyof Group]: InputOf<Group[Name]> };
