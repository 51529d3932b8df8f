import * as z from "zod/mini";
import { DURATION } from "../core/duration.ts";
import type { Fault } from "../core/errors.ts";
import { LIMITS, tooDeep } from "../core/limits.ts";
import type { Schema } from "../core/schema.ts";
import { didYouMean, suggest } from "../core/suggest.ts";
import type { Value } from "../core/value.ts";
import { NAME } from "./capability.ts";
import { EFFECTS } from "./effect.ts";
import { fromWritten, type PlanDefinition, type WrittenPlan } from "./plan.ts";
import { FIXED_OPTIONS, HANDLERS, type StepOptions } from "./step.ts";

// zod/mini and no compiling of validators, because a command parses one document and then ends: start-up is the cost.
const { localeError: english } = z.locales.en();

/** What other workflow formats call our keys. */
const KNOWN_AS: Record<string, string[]> = {
  needs: ["depends_on", "dependsOn", "dependencies"],
  use: ["run", "command", "action"],
  with: ["args", "arguments", "params", "inputs"],
  if: ["when", "condition"],
  for_each: ["loop", "with_items"],
  on_error: ["continue-on-error", "ignore_errors"],
  wait: ["sleep", "delay"],
  approve: ["approval"],
  finally: ["always", "on_exit"],
  within: ["timeout", "deadline"],
  every: ["interval"],
  argv: ["command", "args"],
};

function unknownKey(key: string, known: string[]): string {
  const ours = known.find((name) => KNOWN_AS[name]?.includes(key));
  return `unknown key \`${key}\`; ${suggest(ours ?? key, known)}`;
}

/** An object that answers an unknown key with the nearest known one. */
export const strict = <Shape extends z.core.$ZodShape>(shape: Shape, expected?: string) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => unknownKey(key, Object.keys(shape))).join("; ")
        : expected,
  });

export const value = z.unknown() as z.ZodMiniType<Value>;
export const fields = z.record(z.string(), value);
export const name = z.string().check(z.regex(/^[\w-]+$/, "a name is letters, digits, _ and -"));
export const dottedName = z.string().check(z.regex(NAME, "a name is letters, digits, _ and -, with dots between"));
export const effect = z.enum(EFFECTS);
export const count = z.int().check(z.positive());

const DURATION_HINT = "expected a duration such as 200ms, 30s or 5m";
/** `timeout: 30` could mean minutes, seconds or milliseconds, so it has to say which. */
export const duration = z.string(DURATION_HINT).check(z.regex(DURATION, DURATION_HINT));

const JSON_TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"] as const;
const jsonType = z.enum(JSON_TYPES);
const keywords = {
  type: z.optional(z.union([jsonType, z.array(jsonType)], `expected one of ${JSON_TYPES.join(", ")}`)),
  description: z.optional(z.string()),
  enum: z.optional(z.array(value)),
  required: z.optional(
    z.array(z.string(), "expected a list of fields; an input is required unless it says `optional: true`"),
  ),
  optional: z.optional(z.boolean()),
};
export const schema: z.ZodMiniType<Schema> = z.looseObject(keywords);
export const inputs = z.record(
  z.string(),
  z.looseObject(
    {
      ...keywords,
      raises: z.optional(z.union([effect, z.record(z.string(), effect)])),
      stream: z.optional(z.boolean()),
      alias_of: z.optional(z.string()),
      instead_of: z.optional(z.string()),
    },
    "expected a schema, such as { type: string }",
  ),
);

export const examples = z.array(z.union([z.string(), strict({ say: z.string(), with: fields })]));

/** Unlike a timeout, a backoff may be a bare number of milliseconds, since one that is too short does no harm. */
const backoff = z.union([duration, z.number().check(z.nonnegative())], DURATION_HINT);

export const retry = strict({
  attempts: count.check(z.maximum(LIMITS.attempts)),
  backoff: z.optional(backoff),
  max_backoff: z.optional(backoff),
});

/** YAML's `>` and `|` end a text with a newline, which would turn a condition or a list into text. */
export const expression = value.check(z.overwrite((given) => (typeof given === "string" ? given.trim() : given)));

const stepOptions = {
  if: z.optional(expression),
  for_each: z.optional(expression),
  needs: z.optional(z.array(z.string())),
  after: z.optional(z.array(z.string())),
  on_error: z.optional(z.enum(["fail", "continue"])),
  retry: z.optional(retry),
  until: z.optional(
    strict(
      { condition: expression, every: z.optional(duration), within: duration },
      "expected `condition` and `within`",
    ),
  ),
  timeout: z.optional(duration),
  undo: z.optional(strict({ use: z.string(), with: z.optional(fields) })),
  runs_on: z.optional(name),
} satisfies { [Name in keyof Required<StepOptions>]: z.ZodMiniType<StepOptions[Name]> };

const step = strict({
  id: name,
  description: z.optional(z.string()),
  use: z.optional(z.string()),
  with: z.optional(fields),
  value: z.optional(value),
  wait: z.optional(z.string(DURATION_HINT)),
  approve: z.optional(z.string("expected the question to ask, as text")),
  handler: z.optional(z.enum(HANDLERS)),
  ...stepOptions,
});

export const steps = z
  .array(step)
  .check(z.minLength(1, "a plan needs at least one step"))
  .check(z.maxLength(LIMITS.steps, `a plan has at most ${LIMITS.steps} steps; use \`for_each\``));

export const planShape = strict({
  $schema: z.optional(z.string()),
  description: z.optional(z.string()),
  examples: z.optional(examples),
  inputs: z.optional(inputs),
  steps,
  on_failure: z.optional(z.array(step)),
  finally: z.optional(z.array(step)),
  output: z.optional(value),
}) satisfies z.ZodMiniType<WrittenPlan>;

/** A fault with its path in the document, from which its line in a file can be found. */
export interface ShapeFault extends Fault {
  path: PropertyKey[];
}

export const shapeFault = (path: PropertyKey[], message: string, suggestion?: string): ShapeFault => ({
  path,
  place: path.join("."),
  message,
  suggestion,
});

/** The kinds of value, as someone who writes YAML knows them. */
const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "keys with values",
  record: "keys with values",
};
const MOST_KEYS_NAMED = 5;

/** The value itself is not quoted, as it may be a secret in the wrong place. */
function wrongKind({ expected, input, inst }: z.core.$ZodRawIssue<z.core.$ZodIssueInvalidType>): string {
  const keys = inst instanceof z.ZodMiniObject ? Object.keys(inst.shape).filter((key) => key !== "$schema") : [];
  const named = keys.length > MOST_KEYS_NAMED ? [...keys.slice(0, MOST_KEYS_NAMED), "…"] : keys;
  const wanted = `expected ${KINDS[expected] ?? expected}${keys.length > 0 ? ` (${named.join(", ")})` : ""}`;
  if (input === null) return `is empty; ${wanted}`;
  const kind = Array.isArray(input) ? "array" : typeof input;
  const got = `${wanted}, but got ${kind === "boolean" ? input : (KINDS[kind] ?? kind)}`;
  if (expected === "array") return `${got}; write its items as [a, b], or each on a line that starts with -`;
  return expected === "string" && (kind === "number" || kind === "boolean") ? `${got}; put it in quotes` : got;
}

function messageFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type") return issue.input === undefined ? "is missing" : wrongKind(issue);
  if (issue.code !== "invalid_value") return undefined;
  const known = issue.values.map(String);
  return [`expected ${known.join(" or ")}`, didYouMean(String(issue.input), known)].filter(Boolean).join("; ");
}

export function parseShape<T>(shape: z.core.$ZodType<T>, data: unknown): { data?: T; faults: ShapeFault[] } {
  if (tooDeep(data, LIMITS.depth)) return { faults: [shapeFault([], `is nested more than ${LIMITS.depth} deep`)] };
  const parsed = z.safeParse(shape, data, { error: (issue) => messageFor(issue) ?? english(issue), jitless: true });
  const faults = (parsed.error?.issues ?? []).map((issue) =>
    shapeFault(
      issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path,
      issue.message.replace(/^Invalid input: /, ""),
    ),
  );
  return { data: parsed.data, faults };
}

export function parsePlan(data: unknown): { definition?: PlanDefinition; faults: ShapeFault[] } {
  const { data: written, faults } = parseShape(planShape, data);
  return { definition: written && fromWritten(written), faults };
}

/** The plan without its unknown keys and malformed step options, for the checker to find its other faults in. */
export function withoutMalformedOptions(data: unknown): PlanDefinition | undefined {
  if (tooDeep(data, LIMITS.depth)) return undefined;
  const options = FIXED_OPTIONS.map((name) => [name, z.catch(stepOptions[name] as z.ZodMiniType, undefined)]);
  const lenient = z.object({ ...step.shape, ...Object.fromEntries(options) } as typeof step.shape);
  const list = z.array(lenient).check(z.maxLength(LIMITS.steps));
  const lists = { steps: list.check(z.minLength(1)), on_failure: z.optional(list), finally: z.optional(list) };
  const written = z.object({ ...planShape.shape, ...lists }).safeParse(data).data;
  return written && fromWritten(written);
}
