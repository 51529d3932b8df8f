// Turns a stored plan into the definition that `plans save` keeps under a name.

import { normalize } from "node:path";
import { type Fields, mapValues, own, toJson, type Value } from "../core/value.ts";
import { asTemplate, hasExpression, parseTemplate } from "../expression/template.ts";
import type { Lookup } from "../plan/capability.ts";
import type { Input, Inputs } from "../plan/inputs.ts";
import { definitionOf, type Plan, type PlanDefinition } from "../plan/plan.ts";
import type { StepDefinition } from "../plan/step.ts";
import { CONSTANT, type Leaf, type Literal, literalsOf, mapLeaves, occurrences, standalone } from "./literals.ts";
import { fileTypeOf, targetOf } from "./phrases/file-types.ts";
import { frozenLiterals, localDay, withRelativeDays } from "./relative-time.ts";

const TIME_ARITHMETIC = /^(addTime|startOf)$/;
const FILLER_WORD = /^(an?|the|than|of|to|is|are)$/i;
const COUNT_ARGUMENT = /^(limit|count|n|top|lines|depth|page|offset|max\w*|min\w*|timeout\w*)$/i;

/** Equal for `docs`, `./docs` and `docs/` where they are paths. */
const identityOf = (value: Leaf, { format }: Input = {}): Leaf =>
  format === "path" && typeof value === "string" ? normalize(value).replace(/(?<=.)\/$/, "") : value;

/** Two counts, choices or defaults can be equal by chance. Any other value names one thing wherever it stands. */
const namesOneThing = (name: string, value: Leaf, input: Input = {}): boolean =>
  value !== "" && value !== input.default && !input.enum && !COUNT_ARGUMENT.test(name);

/** The inputs of the named plan, as literals are turned into them one by one. */
class LiftedInputs {
  /** The literal that each new input stands for. */
  readonly literals = new Map<string, Leaf>();
  /** The input for each thing that the plan names, such as a file. */
  readonly #things = new Map<Leaf, string>();

  constructor(readonly inputs: Inputs) {}

  /** As `add`, but the file that one step copies and the next deletes is one input, whatever the arguments are called. */
  addArgument(name: string, value: Leaf, input?: Input): string {
    const known = this.find(name, value, input);
    if (known) return known;
    const expression = this.add(name, value, input);
    if (namesOneThing(name, value, input)) this.#things.set(identityOf(value, input), expression);
    return expression;
  }

  /** The expression that reads this value, if an argument with the same value is an input already. */
  find(name: string, value: Leaf, input?: Input): string | undefined {
    return namesOneThing(name, value, input) ? this.#things.get(identityOf(value, input)) : undefined;
  }

  /** Declares an input that defaults to this value, and gives the expression that reads it. */
  add(wantedName: string, value: Leaf, { optional, stream, ...schema }: Input = {}): string {
    const stem = wantedName.replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
    let name = stem;
    for (let n = 2; own(this.inputs, name) && this.literals.get(name) !== value; n++) name = `${stem}_${n}`;
    this.inputs[name] ??= { type: typeof value === "string" ? "string" : "number", ...schema, default: value };
    this.literals.set(name, value);
    return `inputs.${name}`;
  }
}

/** The plan's own inputs, with the values that it was given as their defaults. Piped data is not kept. */
function inputsWithValues({ inputs, values, piped }: Plan): Inputs {
  const hasValue = (name: string) => !piped?.includes(name) && own(values, name) !== undefined;
  return mapValues(inputs, (input, name) => (hasValue(name) ? { ...input, default: values[name] } : input));
}

/**
 * Makes an input of each constant in an expression that the request gave, such as the 100 of "orders above 100".
 * It runs after `liftArguments`, so that a value which is also an argument shares that argument's input.
 */
function liftConstants(plan: PlanDefinition, request: string, lifted: LiftedInputs, lookup: Lookup): PlanDefinition {
  const written = toJson([plan.steps, plan.output, [...lifted.literals.values()]]);
  // The "week" of `startOf(today(), "week")` is part of the calculation, though the request has that word too.
  const timeUnits = literalsOf(plan, lookup).filter(
    ({ text, callee = "" }) => TIME_ARITHMETIC.test(callee) && !/^\d+$/.test(text),
  );
  const liftConstant = (whole: string, _quote?: string, quoted?: string) => {
    const text = quoted ?? whole;
    const isGivenOnce = /^[^\\$]+$/.test(text) && occurrences(text, request) === 1 && occurrences(text, written) === 1;
    if (timeUnits.some((unit) => unit.text === text)) return whole;
    // A number in an expression is often part of the calculation, so only a text is shared.
    const shared = quoted && occurrences(quoted, request) > 0 && lifted.find("", quoted);
    if (shared || !isGivenOnce) return shared || whole;
    const wordsBefore = request.slice(0, request.search(standalone([text]))).match(/[a-z]+/gi);
    const name = wordsBefore?.findLast((word) => !FILLER_WORD.test(word))?.toLowerCase() ?? "value";
    return lifted.add(name, quoted ?? Number(whole));
  };
  return mapLeaves(plan, lookup, (leaf, { name, input }): Value => {
    if (typeof leaf !== "string" || !hasExpression(leaf)) {
      // A value inside a list or an object follows the input that the same value has become.
      const isNestedText = typeof leaf === "string" && name !== undefined && input !== undefined && !input.raises;
      const shared = isNestedText && lifted.find(name, leaf, input.items ?? input);
      return shared ? asTemplate(shared) : leaf;
    }
    let template = leaf;
    for (const part of parseTemplate(leaf)) {
      if (typeof part === "string") continue;
      template = template.replace(part.source, () => part.source.replace(CONSTANT, liftConstant));
    }
    return template;
  });
}

/** A format that only repeats the target's extension is left out, so that it follows a target of another type. */
function withoutImpliedFormat(step: StepDefinition, lookup: Lookup): StepDefinition {
  const capability = lookup(step.use ?? "");
  const { format, ...others } = step.with ?? {};
  if (!capability?.inputs.format?.optional || capability.origin.layer !== "bundled") return step;
  const target = targetOf(capability, others);
  return target !== undefined && fileTypeOf(target) === format ? { ...step, with: others } : step;
}

/** A plain name is matched in its exact case, and a pattern by default is not. One that replaces the name has to be. */
function withCaseKept(step: StepDefinition, lookup: Lookup): StepDefinition {
  const { glob, glob_case } = step.with ?? {};
  const isPlainName = typeof glob === "string" && !/[*?[{\\]/.test(glob);
  const canKeep = glob_case === undefined && lookup(step.use ?? "")?.inputs.glob_case !== undefined;
  return isPlainName && canKeep ? { ...step, with: { ...step.with, glob_case: true } } : step;
}

/** Makes an input of each argument that is a text or a number. */
function liftArguments(step: StepDefinition, lifted: LiftedInputs, lookup: Lookup): StepDefinition {
  const liftedCall = ({ use = "", with: args }: { use?: string; with?: Fields }) =>
    args && {
      with: mapValues(args, (value, name) => {
        const input = own(lookup(use)?.inputs, name);
        const isLiteral = typeof value !== "object" && typeof value !== "boolean" && !hasExpression(value);
        // An argument that can raise the effect stays as it was reviewed.
        return isLiteral && !input?.raises ? asTemplate(lifted.addArgument(name, value, input)) : value;
      }),
    };
  const undo = step.undo && { undo: { ...step.undo, ...liftedCall(step.undo) } };
  return { ...step, ...liftedCall(step), ...undo };
}

/** The request as an example phrasing, with a slot for each value that can be changed on its own. */
function exampleFor(request: string, lifted: LiftedInputs, literals: Literal[]): string {
  // After "back up a.txt" made a.txt.bak, "back up b.txt" must not write to that file.
  const hasDerivedLiteral = (value: string) => {
    const stem = value.replace(/(?<=\w)\.[a-z]\w*$/i, "");
    const isGiven = ({ text }: Literal) => occurrences(text, request) > 0;
    // Nor must "save the tags to b.json" write the CSV that was chosen for a.csv.
    const isItsFormat = ({ name, text }: Literal) => name === "format" && text === fileTypeOf(value);
    return literals.some(
      (literal) => isItsFormat(literal) || (!isGiven(literal) && occurrences(stem, literal.text, "i") > 0),
    );
  };
  const slots = new Map<string, string>();
  for (const [name, literal] of lifted.literals) {
    const value = String(literal);
    const sharers = [...lifted.literals.values()].filter((other) => String(other) === value);
    if (value === "" || sharers.length > 1 || occurrences(value, request) !== 1 || hasDerivedLiteral(value)) continue;
    slots.set(value, `{${name}}`);
  }
  return slots.size > 0
    ? request.replace(standalone([...slots.keys()]), (value) => slots.get(value) ?? value)
    : request;
}

/** The request that a plan answers. The first release kept the parent's request on an edited plan, where it is untrue. */
const requestOf = ({ planner, request = "" }: Plan): string => (planner === "author" ? "" : request);

/** A plan to keep under a name. Its literals become inputs that default to them, and its request becomes an example. */
export function toNamedPlan(plan: Plan, lookup: Lookup): PlanDefinition {
  const request = requestOf(plan);
  const { steps, output } = definitionOf(plan);
  const askedAt = new Date(plan.created_at);
  const original = withRelativeDays(
    { steps: steps.map((step) => withCaseKept(withoutImpliedFormat(step, lookup), lookup)), output },
    request,
    askedAt,
    lookup,
  );
  const literals = literalsOf(original, lookup);

  const lifted = new LiftedInputs(inputsWithValues(plan));
  const liftedSteps = original.steps.map((step) => liftArguments(step, lifted, lookup));
  const definition = liftConstants({ ...original, steps: liftedSteps }, request, lifted, lookup);

  // A plan that holds last week as dates no longer answers "last week" once that week has moved on.
  const answersRequest = request !== "" && frozenLiterals(literals, request).length === 0;
  const title = answersRequest ? request : `${request} (as of ${localDay(askedAt)})`;
  return {
    description: plan.description ?? (request ? title : undefined),
    examples: answersRequest ? [exampleFor(request, lifted, literals)] : undefined,
    inputs: Object.keys(lifted.inputs).length > 0 ? lifted.inputs : undefined,
    steps: definition.steps,
    output: definition.output,
  };
}

/**
 * The values that a plan gives to a named plan, if it is nothing but one call of it with values that are known now.
 * Saving such a plan under that same name makes them the new defaults.
 */
export function argumentsOfLoneCall(plan: Plan, id: string): Fields | undefined {
  const { steps, output } = definitionOf(plan);
  const { id: _stepId, description, use, with: args = {}, ...options } = steps[0] as StepDefinition;
  if (steps.length > 1 || use !== id || output !== undefined || Object.keys(options).length > 0) return undefined;

  const inputs = inputsWithValues(plan);
  const values: Fields = {};
  for (const [name, value] of Object.entries(args)) {
    const [, dotted, bracketed] = /^\$\{\{ ?inputs(?:\.(\w+)|\["([\w-]+)"\]) ?\}\}$/.exec(String(value)) ?? [];
    const inputName = dotted ?? bracketed;
    if (inputName === undefined && toJson(value).includes("${{")) return undefined;
    const known = inputName === undefined ? value : own(inputs, inputName)?.default;
    if (known !== undefined) values[name] = known;
  }
  return values;
}
