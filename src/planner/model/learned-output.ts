// Some capabilities do not declare their output. Their past results can show its shape, but only if that shape does not
// depend on the arguments: the keys of one file say nothing about another file, and are not the model's to see.

import { type Schema, typesOf } from "../../core/schema.ts";
import { isFields, own, toJson, type Value } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";
import type { Input } from "../../plan/inputs.ts";
import { shapeOf } from "../shapes.ts";
import { namesAnId } from "./placeholders.ts";

/** A call that succeeded. */
export interface PastResult {
  args: Value;
  cwd: string;
  output: Value;
}

const NAMES_DATA = /^(path|uri|url|glob|text|field)$/;

/** A file, an address or the data itself. */
const takesData = ({ format, items }: Input): boolean => NAMES_DATA.test(format ?? items?.format ?? "");

/** What an argument can do to the shape of the result. */
function influenceOf(name: string, input: Input = {}): "none" | "possible" | "likely" {
  // An id or a choice usually picks among records of one kind, but it may pick among kinds.
  if (namesAnId(name) || input.enum) return "possible";
  const types = typesOf(input);
  const isQuantity = types.length > 0 && types.every((type) => /^(integer|number|null)$/.test(type));
  if (isQuantity || input.format?.startsWith("date")) return "none";
  // Free text may be a query, a key or a list of fields.
  return types.join() === "boolean" ? "possible" : "likely";
}

/** The shape of a capability's output, if its past results show one that holds for any call. */
export function learnedOutput({ inputs, exec }: Capability, results: PastResult[], cwd: string): Schema | undefined {
  if (Object.values(inputs).some(takesData)) return undefined;
  const influences = ({ args }: PastResult) =>
    Object.entries(isFields(args) ? args : {})
      .filter(([name, value]) => value !== null && value !== own(inputs, name)?.default)
      .map(([name]) => influenceOf(name, own(inputs, name)));
  // The working folder is an argument of every program.
  const comparable = results.filter(
    (result) => (!exec || result.cwd === cwd) && !influences(result).includes("likely"),
  );

  const plain = comparable.filter((result) => !influences(result).includes("possible"));
  if (plain.length > 0) return shapeOf(plain.map(({ output }) => output));

  const distinctCalls = new Set(comparable.map(({ args }) => toJson(args)));
  const distinctShapes = new Set(comparable.map(({ output }) => toJson(shapeOf([output]) ?? null)));
  const isSameForAll = distinctCalls.size > 1 && distinctShapes.size === 1;
  return isSameForAll ? shapeOf(comparable.map(({ output }) => output)) : undefined;
}
