import { closest } from "fastest-levenshtein";
import { didYouMean } from "../../core/suggest.ts";
import { isFields, own, type Value } from "../../core/value.ts";
import { fail } from "../error.ts";
import { KIND_NAMES, type Kind, kindOf, settle } from "../operators.ts";
import { aggregates } from "./aggregates.ts";
import { changes } from "./changes.ts";
import { control } from "./control.ts";
import { DATE_COST, dateMethods, dates, instant } from "./dates.ts";
import {
  type CallArgument,
  type Callback,
  type FunctionEntry,
  KINDS_TAKEN,
  type Parameter,
  parameterAt,
  type Runtime,
  type Table,
} from "./entry.ts";
import { lists } from "./lists.ts";
import { numberMethods, numbers } from "./numbers.ts";
import { objectMethods, objects } from "./objects.ts";
import { paths } from "./paths.ts";
import { Pattern } from "./pattern.ts";
import { searches } from "./searches.ts";
import { encodings, texts } from "./texts.ts";

export { CONSTANTS } from "./numbers.ts";

const METHODS = [lists, changes, aggregates, texts, searches, numberMethods, objectMethods, dateMethods];
const FUNCTIONS = [objects, numbers, encodings, dates, paths, control];

const namesIn = (tables: Table[]): string[] => [...new Set(tables.flatMap(Object.keys))];

/** The two lists differ only in how their names are usually written: `list.sum()` and `sum(list)` are the same call. */
export const METHOD_NAMES = namesIn(METHODS);
export const FUNCTION_NAMES = namesIn(FUNCTIONS);

/** A name has several entries when it means one thing for a list and another for text. */
const TABLE = new Map<string, FunctionEntry[]>();
for (const [name, entry] of [...METHODS, ...FUNCTIONS].flatMap(Object.entries<FunctionEntry>)) {
  TABLE.set(name, [...(TABLE.get(name) ?? []), entry]);
}

export const NAMESPACES = new Set(FUNCTION_NAMES.flatMap((name) => name.split(".").slice(0, -1)));
export const isFunction = (name: string): boolean => TABLE.has(name);
export const entriesOf = (name: string): FunctionEntry[] => TABLE.get(name) ?? [];

/** What people reach for from JavaScript and other template languages, and what does that here. */
const ALTERNATIVES: [RegExp, string][] = [
  [/^(len|size|length)$/, "`.length`"],
  [/^(append|add)$/, "`[...list, item]`, or `push` and then `unique`"],
  [/^(toSpliced|remove)$/, "`filter`, or `splice` on a copy"],
  [/^[lr]?strip$/, "`trim`, `trimStart` or `trimEnd`"],
  [/^(items|toPairs)$/, "`entries`"],
  [/^get$/, "`object[name] ?? fallback`"],
  [/^exec$/, "`text.match(pattern)`"],
  [/^console\./, "a step's `value` to look at something"],
  [/^(contains|has)$/, "`includes`"],
  [/^(toJSON|toJson|tojson|json)$/, "`JSON.stringify`"],
  [/^(fromJSON|fromJson)$/, "`JSON.parse`"],
  [/^(uniq|uniqBy|uniqueBy|distinct)$/, "`unique`"],
  [/^(sumBy|total)$/, "`sum(x => x.field)`"],
  [/^(mean|average)$/, "`avg`"],
  [/^(orderBy|sorted)$/, "`sortBy`"],
  [/^(to)?(upper|lower)$/i, "`toUpperCase` or `toLowerCase`"],
  [/^(take|limit|head)$/, "`slice(0, n)`"],
  [/^Number\.isNaN$/, "`isNaN`"],
  [/^(str|int|float)$/, "`String` or `Number`"],
  [/^(set[A-Z]|add[A-Z]|subtract$)/, '`addTime(date, "-7d")` or `startOf(date, "day")`'],
  [/^(format|strftime|to(Locale)?(Date|Time|UTC)String)$/, '`formatDate(date, "YYYY-MM-DD")`'],
  [/^getUTC/, '`formatDate(date, "YYYY-MM-DD HH:mm", "UTC")`, with the parts that you need'],
  [/^(Date|Date\.UTC)$/, '`now()` or `date("2030-01-31")`'],
  [/^Math\.random$/, "a step that gives one: an expression has the same value each time"],
];

/** The longest name that is a part of this one, as `flat` is of `flatten_deep`, or else the one spelt most like it. */
function nearestName(name: string, known: string[]): string {
  const letters = name.toLowerCase().replaceAll("_", "");
  const contained = known.filter((other) => other.length > 2 && letters.includes(other.toLowerCase()));
  return contained.sort((a, b) => b.length - a.length)[0] ?? closest(name.slice(0, 100), known);
}

export function refuseFunction(name: string, sort: "function" | "method"): never {
  const instead = ALTERNATIVES.find(([pattern]) => pattern.test(name))?.[1];
  const known = sort === "method" ? METHOD_NAMES : FUNCTION_NAMES;
  const listed = `the nearest is \`${nearestName(name, known)}\`, and there are: ${known.join(", ")}`;
  return fail(`no ${sort} \`${name}\``, instead ? `use ${instead}` : (didYouMean(name, [...TABLE.keys()]) ?? listed));
}

const NAMES = { ...KIND_NAMES, arrow: "a function", regex: "a regular expression" };

/** `subject` is the source of a method's receiver, and empty for a function. */
export function wrongArgument(
  name: string,
  entries: FunctionEntry[],
  at: number,
  given: string,
  subject: string,
): string {
  const kinds = entries.flatMap((entry) => KINDS_TAKEN[parameterAt(entry, at)?.kind ?? "any"]);
  const wanted = [...new Set(kinds)].map((kind) => NAMES[kind]).join(" or ");
  const which = subject && at === 0 ? `\`${subject}\`` : `argument ${subject ? at : at + 1}`;
  return `\`${name}\` needs ${wanted}, but ${which} is ${given}`;
}

export function arityFault(
  name: string,
  { least, most }: FunctionEntry,
  count: number,
  subject: string,
): string | undefined {
  if (count >= least && count <= most) return undefined;
  const receiver = subject ? 1 : 0;
  const limit = (count < least ? least : most) - receiver;
  const bound = count < least ? "at least" : "at most";
  const noun = limit === 1 ? "argument" : "arguments";
  return `\`${name}\` takes ${bound} ${limit} ${noun}, not ${count - receiver}`;
}

const kindGiven = (arg: CallArgument): Kind | "arrow" | "regex" =>
  typeof arg === "function" ? "arrow" : arg instanceof Pattern ? "regex" : kindOf(arg);

const accepts = (parameter: Parameter | undefined, arg: CallArgument | undefined): boolean =>
  !parameter ||
  arg === undefined ||
  (arg === null && parameter.optional) ||
  (KINDS_TAKEN[parameter.kind] as readonly string[]).includes(kindGiven(arg));

/** A field's name, or a path such as `user.login`, as the function that reads it. */
function reader(name: string, runtime: Runtime): Callback {
  const path = name.split(".");
  return (item = null) => {
    runtime.budget.spend(path.length);
    const keys = isFields(item) && own(item, name) !== undefined ? [name] : path;
    return keys.reduce<Value>((holder, key) => runtime.field(holder, key, "an item"), item);
  };
}

/** Converts an argument to what the implementation receives for its kind of parameter. */
function receive({ kind, optional }: Parameter, arg: CallArgument | undefined, runtime: Runtime): unknown {
  if (arg === undefined || (arg === null && optional && kind !== "any")) return undefined;
  if (typeof arg === "string") runtime.budget.characters(arg.length);
  if (kind === "number") return Number(arg);
  if (kind === "date") {
    runtime.budget.spend(DATE_COST);
    return instant(arg as string | number | bigint, runtime.zone);
  }
  return kind === "key" && typeof arg === "string" ? reader(arg, runtime) : arg;
}

/** Checks the arguments against the entry's parameters, runs it, and charges the budget for its result. */
export function invoke(name: string, args: CallArgument[], runtime: Runtime, subject: string): Value {
  const entries = entriesOf(name);
  const refuse = (among: FunctionEntry[], at: number): never =>
    fail(
      wrongArgument(name, among, at, NAMES[kindGiven(args[at] ?? null)], subject),
      args[at] === null ? "If it may be null, use `?.` or `??`." : undefined,
    );
  const entry = entries.find(({ takes }) => accepts(takes[0], args[0])) ?? refuse(entries, 0);
  const fault = arityFault(name, entry, args.length, subject);
  if (fault) fail(fault);
  for (let at = 0; at < args.length; at++) if (!accepts(parameterAt(entry, at), args[at])) refuse([entry], at);
  const received = entry.takes.map((parameter, at) =>
    parameter.rest
      ? args.slice(at).map((arg) => receive(parameter, arg, runtime))
      : receive(parameter, args[at], runtime),
  );
  const result = entry.run(runtime, ...received) ?? null;
  if (typeof result === "string") runtime.budget.characters(result.length);
  else if (Array.isArray(result)) runtime.budget.items(result.length);
  return typeof result === "number" ? settle(result) : result;
}
