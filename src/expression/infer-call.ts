import { messageOf } from "../core/errors.ts";
import type { Schema } from "../core/schema.ts";
import { Budget } from "./budget.ts";
import { type FunctionEntry, KINDS_TAKEN, type Parameter, parameterAt } from "./functions/entry.ts";
import { arityFault, entriesOf, wrongArgument } from "./functions/index.ts";
import { Pattern } from "./functions/pattern.ts";
import type { Argument, CallNode, Node } from "./syntax.ts";
import { ANY, INTEGER, isOnly, itemsOf, kindOfVariant, nameOfType, union, variants } from "./variants.ts";

/** What typing a call needs from the inference of the expression around it. */
interface OuterInference {
  /** The types of the parameters of the arrow functions that are open. */
  slots: Schema[];
  type(node: Node): Schema;
  spread(node: Node): Schema;
  field(holder: Schema, name: string, subject: string): Schema;
  fault(message: string, suggestion?: string): Schema;
}

/** Checks a call against its entry in the table, and applies that entry's type rule. */
export function typeOfCall(node: CallNode, inference: OuterInference): Schema {
  const { name, args, subject } = node;
  const types = args.map((arg) => typeOfArgument(arg, inference));
  const [first = ANY] = types;
  if (node.chained && isOnly(first, "null")) return ANY;
  const entries = entriesOf(name);
  const fitting = entries.filter(({ takes }) => fits(takes[0], args[0], first));
  const hasSpread = args.some(({ kind }) => kind === "spread");
  if (fitting.length === 0) {
    const fields = Object.keys(first.properties ?? {});
    const suggestion = fields.length > 0 ? `its fields are: ${fields.slice(0, 30).join(", ")}` : undefined;
    return inference.fault(wrongArgument(name, entries, 0, describe(args[0], first), subject), suggestion);
  }
  const callable = fitting.filter((entry) => hasSpread || !arityFault(name, entry, args.length, subject));
  const [entry] = callable;
  if (!entry) return inference.fault(arityFault(name, fitting[0] as FunctionEntry, args.length, subject) as string);
  for (const [at, arg] of args.entries()) {
    const type = types[at] as Schema;
    const parameter = parameterAt(entry, at);
    if (!hasSpread && !callable.some((other) => fits(parameterAt(other, at), arg, type))) {
      return inference.fault(wrongArgument(name, [entry], at, describe(arg, type), subject));
    }
    if (arg.kind === "arrow") {
      const passed = entry.passes?.(first) ?? [itemsOf(first), INTEGER, first];
      for (let index = 0; index < arg.count; index++) inference.slots[arg.slot + index] = passed[index] ?? ANY;
      types[at] = inference.type(arg.body);
    } else if (parameter?.kind === "key") {
      const path = typeof type.const === "string" && !type.const.includes(".") ? type.const : undefined;
      types[at] =
        path === undefined ? ANY : inference.field(itemsOf(first), path, `an item of ${subject || "the list"}`);
    }
  }
  const fault = !hasSpread && entry.faultOf?.(...types);
  if (fault) return inference.fault(`\`${name}\` ${fault}`);
  const results = callable.map(({ gives }) => {
    if (typeof gives !== "function") return gives;
    return hasSpread ? ANY : gives(...types);
  });
  return union(results);
}

function typeOfArgument(arg: Argument, inference: OuterInference): Schema {
  if (arg.kind === "arrow") return ANY;
  if (arg.kind === "spread") return inference.spread(arg.value);
  if (arg.kind !== "regex") return inference.type(arg);
  const { const: source } = inference.type(arg.source);
  try {
    if (typeof source === "string") new Pattern(source, arg.flags, new Budget());
  } catch (error) {
    inference.fault(messageOf(error));
  }
  return ANY;
}

function fits(parameter: Parameter | undefined, arg: Argument | undefined, type: Schema): boolean {
  if (!parameter || !arg || arg.kind === "spread") return true;
  const taken: readonly string[] = KINDS_TAKEN[parameter.kind];
  if (arg.kind === "arrow" || arg.kind === "regex") return taken.includes(arg.kind);
  return variants(type).some((variant) => {
    const kind = kindOfVariant(variant);
    return kind ? taken.includes(kind) || (kind === "null" && parameter.optional) : parameter.kind !== "function";
  });
}

function describe(arg: Argument | undefined, type: Schema): string {
  if (arg?.kind === "arrow") return "a function";
  if (arg?.kind === "regex") return "a regular expression";
  const isAny = variants(type).some((variant) => !variant.type);
  return isAny ? "a value" : nameOfType(type);
}
