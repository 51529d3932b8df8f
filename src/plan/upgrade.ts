import type { Program, Step } from "./step.ts";

/** Format 1 gave a step no `kind`. It follows from the step's other fields. */
function upgradeStep(step: Omit<Step, "kind">): Step {
  const { use, nested, value = null } = step;
  if (use === undefined) return { ...step, kind: "value", value };
  return nested ? { ...step, kind: "plan", use, nested: upgradeProgram(nested) } : { ...step, kind: "call", use };
}

/**
 * A stored program in today's format. It is upgraded as it is read, and not by a migration of the database, because a
 * job that is running on Temporal keeps its program there.
 */
export function upgradeProgram<T extends Program>(program: T): T {
  const isCurrent = program.steps.every(({ kind }) => kind !== undefined);
  return isCurrent ? program : { ...program, steps: program.steps.map(upgradeStep) };
}
