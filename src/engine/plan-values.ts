import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { type Fields, mapValues, own, type Value } from "../core/value.ts";
import { keepWritten } from "../core/written.ts";
import { KIND_NAMES, kindOf } from "../expression/operators.ts";
import { render } from "../expression/template.ts";
import { lastStep, type Program, type Step } from "../plan/step.ts";
import { hasItemCondition } from "../plan/step-references.ts";
import { NotYetKnown, type SchedulerSetup, type StepOutcome } from "./protocol.ts";

const WHOLE_OUTPUT = /^\$\{\{\s*steps\.([\w-]+)\.output\s*\}\}$/;

/** The variables of one `for_each` item. */
export type ForEachItem = { item: Value; index: number };

function notYetKnown(): never {
  throw new NotYetKnown();
}

/** What expressions see of a step that has not really run, when looking ahead. */
const UNDECIDED_STEP = notYetKnownFields(["status", "error", "output"]);

function notYetKnownFields(names: string[], known = {}): object {
  const fields = names.map((name) => [name, { enumerable: true, get: notYetKnown }]);
  return Object.defineProperties(known, Object.fromEntries(fields));
}

type Evaluator = Pick<SchedulerSetup, "now" | "zone" | "load" | "render">;

/** What the expressions of one plan can read: its inputs and its finished steps. */
export class PlanValues {
  readonly #setup: Evaluator;
  readonly #names: { inputs: Fields; steps: Record<string, unknown>; job?: object };
  readonly #program: Program;
  readonly #outputs = new Map<string, Value>();
  /** The steps that a false `if` skipped, whether their own or that of a step which they need. */
  readonly #skipped = new Set<string>();
  /** The steps that failed, or were kept from running. A handler that needs one is skipped. */
  readonly #unsuccessful = new Set<string>();
  /** When looking ahead: the steps of which it is not yet known whether they are skipped. */
  readonly #mayBeSkipped = new Set<string>();

  constructor(setup: Evaluator, program: Program, inputs: Fields) {
    this.#setup = setup;
    this.#program = program;
    this.#names = { inputs: { ...mapValues(program.inputs, () => null), ...inputs }, steps: Object.create(null) };
  }

  add(id: string, { status, output, error, by_person }: StepOutcome): void {
    if (status === "waiting") {
      this.#names.steps[id] = UNDECIDED_STEP;
      return;
    }
    const { load } = this.#setup;
    let loaded: Value | undefined;
    this.#outputs.set(id, output);
    if (status === "skipped" && !by_person) this.#skipped.add(id);
    if (status !== "skipped" && status !== "succeeded") this.#unsuccessful.add(id);
    this.#names.steps[id] =
      typeof output === "object" && output !== null
        ? {
            status,
            error: error ?? null,
            get output() {
              loaded ??= load(output);
              return loaded;
            },
          }
        : { status, error: error ?? null, output };
  }

  /** Tells the handlers how the plan's own steps have ended. When looking ahead, that may not be known yet. */
  addJob(id: string, status: string, error: ErrorInfo | undefined): void {
    this.#names.job =
      status === "waiting" ? notYetKnownFields(["status", "error"], { id }) : { id, status, error: error ?? null };
  }

  evaluate(template: Value, optional: string[] | undefined, variables?: object): Value {
    const names = variables ? keepWritten(variables, { ...this.#names, ...variables }) : this.#names;
    const { now, zone } = this.#setup;
    return (this.#setup.render ?? render)(template, names, { now, zone, optional });
  }

  /** As `evaluate`, but a step's whole output is handed on as it is stored, so that a blob is not loaded. */
  pass(template: Value, optional: string[] | undefined, variables?: object): Value {
    const id = typeof template === "string" ? WHOLE_OUTPUT.exec(template)?.[1] : undefined;
    const stored = id === undefined ? undefined : this.#outputs.get(id);
    return stored === undefined ? this.evaluate(template, optional, variables) : stored;
  }

  arguments(step: Step, item?: ForEachItem): Fields {
    return step.with ? mapValues(step.with, (template) => this.pass(template, step.optional, item)) : {};
  }

  /** Whether a step, or one of its items, is to run. An `if` that mentions `item` or `index` is asked of each item. */
  allows(step: Step, item?: ForEachItem): boolean {
    if (item) return this.#meetsCondition(step, item);
    const { id, skipped_with = [] } = step;
    if (skipped_with.some((need) => this.#skipped.has(need))) return false;
    if (step.handler && skipped_with.some((need) => this.#unsuccessful.has(need))) return false;
    try {
      if (!this.#meetsCondition(step)) return false;
      return skipped_with.some((need) => this.#mayBeSkipped.has(need)) ? notYetKnown() : true;
    } catch (error) {
      if (error instanceof NotYetKnown) this.#mayBeSkipped.add(id);
      throw error;
    }
  }

  #meetsCondition(step: Step, item?: ForEachItem): boolean {
    if (step.if === undefined || hasItemCondition(step) !== (item !== undefined)) return true;
    return Boolean(this.evaluate(step.if, step.optional, item));
  }

  items(step: Step): Value[] {
    const items = this.evaluate(step.for_each ?? null, step.optional);
    if (!Array.isArray(items)) {
      throw new BehestError("integration_error", `for_each needs a list, but got ${KIND_NAMES[kindOf(items)]}.`, {
        suggestion:
          items === null
            ? "Add `?? []` if there may be nothing to go through."
            : "Give it a list. For an object, use `Object.entries(…)`.",
        failsAgain: true,
      });
    }
    if (items.length > LIMITS.fan_out) {
      throw new BehestError(
        "integration_error",
        `for_each got ${items.length} items; the limit is ${LIMITS.fan_out}.`,
        {
          suggestion: "Filter the list, or go through it in slices.",
          failsAgain: true,
        },
      );
    }
    return items;
  }

  /** The plan's `output`, or else its last step's, shaped by a named plan's `select`. */
  result(select?: Value): Value {
    const { output, optional } = this.#program;
    const result =
      output === undefined ? this.#outputs.get(lastStep(this.#program)?.id ?? "") : this.pass(output, optional);
    if (select === undefined) return result ?? null;
    return this.evaluate(select, optional, { result: this.#setup.load(result ?? null) });
  }
}

export function capabilityOf({ capabilities }: Pick<SchedulerSetup, "capabilities">, id: string) {
  const capability = own(capabilities, id);
  if (!capability) throw new BehestError("internal_error", `The job was started without its capability ${id}.`);
  return capability;
}
