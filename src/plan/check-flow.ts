// Checks the steps and options that steer a job and call nothing of their own: `wait`, `approve`, `until` and handlers.

import { DURATION, milliseconds } from "../core/duration.ts";
import { BehestError } from "../core/errors.ts";
import type { Schema } from "../core/schema.ts";
import { toJson, toText, type Value } from "../core/value.ts";
import { mismatch } from "../expression/types.ts";
import type { Capability } from "./capability.ts";
import type { CheckState, StepContext } from "./check-state.ts";
import { fillKnown } from "./known-inputs.ts";
import { checkCondition } from "./lint.ts";
import {
  type ApproveStep,
  HANDLERS,
  isRepeatable,
  ROLLBACK,
  type Step,
  type StepDefinition,
  type WaitStep,
} from "./step.ts";

const LONGEST_WAIT = "365d";

/** The output of an `approve` step: who approved, and when. */
const ANSWER: Schema = {
  type: "object",
  properties: { by: { type: "string" }, at: { type: "string" } },
  additionalProperties: false,
};

/** The milliseconds of a duration that a job is to wait for. It throws if that is no duration, or is too long. */
export function waitMs(duration: Value): number {
  if (typeof duration !== "string" || !DURATION.test(duration)) {
    throw new BehestError("integration_error", `${toJson(duration)} is not a duration`, {
      suggestion: "write a number with its unit, such as 30s, 5m or 2h",
    });
  }
  if (milliseconds(duration) <= milliseconds(LONGEST_WAIT)) return milliseconds(duration);
  throw new BehestError("integration_error", `a job waits for at most ${LONGEST_WAIT}`, {
    suggestion: "use a schedule",
  });
}

function refuseOptions(state: CheckState, step: Step, names: (keyof StepDefinition)[]): void {
  for (const name of names.filter((name) => step[name] !== undefined)) {
    state.fault(`steps.${step.id}.${name}`, `means nothing beside \`${step.kind}\``, "remove it");
  }
}

/** Types the template of a `wait` or an `approve`, and notes its words for the dry run. */
function checkTemplate(state: CheckState, { step, scope, knownInputs }: StepContext, template: string) {
  const place = `steps.${step.id}.${step.kind}`;
  const faultsBefore = state.faults.length;
  const type = state.type(place, template, scope, step);
  if (state.faults.length > faultsBefore) return undefined;
  const seen = state.attempt(place, () => fillKnown(template, knownInputs));
  if (seen) step.action = toText(seen.value);
  return seen && { ...seen, type };
}

export function checkWait(state: CheckState, step: WaitStep, context: StepContext): Schema {
  const place = `steps.${step.id}.wait`;
  refuseOptions(state, step, ["retry", "timeout", "undo", "runs_on"]);
  const duration = checkTemplate(state, context, step.wait);
  const problem = duration && mismatch(duration.type, { type: "string" });
  if (problem) state.fault(place, problem, "add the unit, as in `${{ … }}s`");
  else if (duration?.known) state.attempt(place, () => waitMs(duration.value));
  return { type: "null" };
}

export function checkApproval(state: CheckState, step: ApproveStep, context: StepContext): Schema {
  const place = `steps.${step.id}`;
  refuseOptions(state, step, ["retry", "undo", "runs_on"]);
  checkTemplate(state, context, step.approve);
  if (step.approve.trim() === "") state.fault(`${place}.approve`, "is empty", "write the question to ask");
  if (step.on_error === "continue") {
    state.fault(`${place}.on_error`, "would go on after a rejection", "remove it; `on_failure` runs after a rejection");
  }
  const { timeout } = step;
  if (timeout !== undefined) state.attempt(`${place}.timeout`, () => waitMs(timeout));
  return ANSWER;
}

/** `capability` is the one that the step uses, if any, and `output` is the type that it gives. */
export function checkUntil(
  state: CheckState,
  context: StepContext,
  capability: Capability | undefined,
  output: Schema,
) {
  const { step, scope } = context;
  const { until } = step;
  if (!until) return;
  const place = `steps.${step.id}.until`;
  if (step.kind !== "call") {
    state.fault(place, "repeats one call, and this step is not one", "put it on a step that uses a capability");
  } else if (capability && !isRepeatable(step, capability)) {
    const advice = "make this call once, and put `until` on a read that checks its result";
    state.fault(place, `${capability.id} is not idempotent here, so it could take effect many times`, advice);
  }
  if (step.retry) state.fault(place, "already tries a failed call again", "remove `retry`");
  if (until.every !== undefined && milliseconds(until.every) === 0) {
    state.fault(`${place}.every`, "leaves no pause between the calls", "write a duration such as 1s");
  }
  state.attempt(`${place}.within`, () => waitMs(until.within));
  checkCondition(state, { ...context, scope: { ...scope, output } }, "until.condition", until.condition);
}

export function checkRollback(state: CheckState, { id, use, handler, for_each }: Step): void {
  if (use !== ROLLBACK) return;
  if (!handler) state.fault(`steps.${id}.use`, `${ROLLBACK} is only for handlers`, "move the step to `on_failure`");
  if (for_each !== undefined) state.fault(`steps.${id}.for_each`, `${ROLLBACK} takes back the whole plan`, "remove it");
}

/**
 * Gives each rollback step the written `undo` calls that it would make, as its `nested` steps. What those and the
 * built-in undo steps use becomes part of what the plan was checked against.
 */
export function noteRollbackCalls(state: CheckState, steps: Step[], undoCalls: Step[]): void {
  for (const step of steps.filter(({ use }) => use === ROLLBACK)) {
    const inOrder = undoCalls.toReversed();
    const idAt = (index: number) => `undo_${index + 1}_${inOrder[index]?.id}`;
    const chained = inOrder.map((call, index) => ({
      ...call,
      id: idAt(index),
      needs: index > 0 ? [idAt(index - 1)] : [],
    }));
    if (chained.length > 0) step.nested = { inputs: {}, steps: chained };
    for (const id of ["undo.files", "undo.git"]) {
      const capability = state.find(`steps.${step.id}.use`, id);
      if (capability) state.hashes[id] = capability.hash;
    }
  }
}

/** Reports a step that waits for a handler which runs only after it. Without a `reader`, it is the plan's `output`. */
export function refuseLaterHandler(state: CheckState, reader: StepDefinition | undefined, id: string): boolean {
  const handler = state.handlers.get(id);
  const ownRank = reader?.handler ? HANDLERS.indexOf(reader.handler) : -1;
  if (!handler || HANDLERS.indexOf(handler) <= ownRank) return false;
  state.fault(reader ? `steps.${reader.id}` : "output", `\`${id}\` is in \`${handler}\`, which runs later`);
  return true;
}
