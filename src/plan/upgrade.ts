import { own } from "../core/value.ts";
import { oldDefaultsOf } from "./format-1-library.ts";
import type { Program, Step, StepDefinition } from "./step.ts";
import { stepReferences } from "./step-references.ts";

/** In format 1 `needs` gave order alone, as `after` does now. A step that is read is waited for without being named. */
function orderOf(step: StepDefinition): Pick<StepDefinition, "after"> {
  const read = new Set(stepReferences(step).map(([, id]) => id));
  const after = step.needs?.filter((id) => !read.has(id)) ?? [];
  return after.length > 0 ? { after } : {};
}

export function withNeedsAsOrder(step: StepDefinition): StepDefinition {
  const { needs, ...rest } = step;
  return { ...rest, ...orderOf(step) };
}

/** Format 1 gave a step no `kind`. It follows from the step's other fields. */
function upgradeStep(stored: Omit<Step, "kind">, hashes: Record<string, string>): Step {
  const step = { ...stored, ...orderOf(stored) };
  const { use, nested, value = null } = step;
  if (use === undefined) return { ...step, kind: "value", value };
  if (nested) return { ...step, kind: "plan", use, nested: upgradeProgram(nested, hashes) };
  const oldDefaults = oldDefaultsOf(use, own(hashes, use));
  return { ...step, kind: "call", use, ...(oldDefaults && { with: { ...oldDefaults, ...step.with } }) };
}

/**
 * A stored program in today's format. It is upgraded as it is read, and not by a migration of the database, because a
 * job that is running on Temporal keeps its program there. `hashes` are those of the capabilities that it was checked against.
 */
export function upgradeProgram<T extends Program>(program: T, hashes: Record<string, string> = {}): T {
  const isCurrent = program.steps.every(({ kind }) => kind !== undefined);
  return isCurrent ? program : { ...program, steps: program.steps.map((step) => upgradeStep(step, hashes)) };
}
