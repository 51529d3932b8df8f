import type { Schema } from "../../core/schema.ts";
import type { Fields, Value } from "../../core/value.ts";
import type { Budget } from "../budget.ts";
import type { Numeric } from "../operators.ts";
import type { Pattern } from "./pattern.ts";

export type Callback = (...args: Value[]) => Value;
export type CallArgument = Value | Callback | Pattern;

export interface Runtime {
  budget: Budget;
  now: number;
  zone: string | undefined;
  /** Reads a field as `holder.key` would, with the same error if it is absent. */
  field(holder: Value, key: string | number, subject: string): Value;
}

/** The kinds of parameter, each with what an implementation receives for it. */
interface Received {
  any: Value;
  text: string;
  number: number;
  /** A number that keeps its digits. */
  exact: Numeric;
  list: Value[];
  object: Fields;
  /** Milliseconds since 1970. */
  date: number;
  function: Callback;
  /** An arrow function, or the name of a field. */
  key: Callback;
  pattern: string | Pattern;
  regex: Pattern;
  replacement: string | Callback;
}

/** The kinds of argument that a caller may give for each kind of parameter. */
export const KINDS_TAKEN = {
  any: ["string", "number", "boolean", "array", "object", "null"],
  text: ["string"],
  number: ["number"],
  exact: ["number"],
  list: ["array"],
  object: ["object"],
  date: ["string", "number"],
  function: ["arrow"],
  key: ["arrow", "string"],
  pattern: ["string", "regex"],
  regex: ["regex"],
  replacement: ["string", "arrow"],
} as const satisfies Record<keyof Received, string[]>;

export interface Parameter {
  kind: keyof Received;
  optional: boolean;
  /** It takes all the remaining arguments. */
  rest: boolean;
}

/** A function's type rule. In place of an arrow function or a field's name, the rule gets the type of its result. */
type Gives = Schema | ((...args: Schema[]) => Schema);

export interface FunctionEntry {
  takes: Parameter[];
  /** How many arguments it takes. */
  least: number;
  most: number;
  gives: Gives;
  /** The parameters of its arrow function, given the first argument. By default an item, its index and the list. */
  passes?: (first: Schema) => Schema[];
  /** What is wrong with these types of argument, beyond what `takes` says. */
  faultOf?: (...args: Schema[]) => string | undefined;
  run: (runtime: Runtime, ...args: unknown[]) => Value | undefined;
}

export type Table = Record<string, FunctionEntry>;

type ParameterSpec = `${keyof Received}${"" | "?" | "..."}`;
type ArgumentType<S> = S extends `${infer K extends keyof Received}?`
  ? Received[K] | undefined
  : S extends `${infer K extends keyof Received}...`
    ? Received[K][]
    : Received[S & keyof Received];

/** Defines a function. Its arguments are checked against `takes` both before the plan runs and when it is called. */
export function define<const Takes extends ParameterSpec[]>(
  takes: Takes,
  gives: Gives,
  run: (runtime: Runtime, ...args: { [At in keyof Takes]: ArgumentType<Takes[At]> }) => Value | undefined,
  passes?: FunctionEntry["passes"],
): FunctionEntry {
  const parameters = takes.map((spec) => ({
    kind: spec.replace(/[?.]+$/, "") as keyof Received,
    optional: spec.endsWith("?"),
    rest: spec.endsWith("..."),
  }));
  const least = parameters.filter(({ optional, rest }) => !optional && !rest).length;
  const most = parameters.at(-1)?.rest ? Number.POSITIVE_INFINITY : parameters.length;
  return { takes: parameters, least, most, gives, passes, run: run as FunctionEntry["run"] };
}

export const parameterAt = ({ takes }: FunctionEntry, at: number): Parameter | undefined =>
  takes[at] ?? (takes.at(-1)?.rest ? takes.at(-1) : undefined);
