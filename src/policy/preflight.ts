import { type ErrorInfo, toBehestError } from "../core/errors.ts";
import { type Fields, mapValues, own, type Value } from "../core/value.ts";
import { references, render } from "../expression/template.ts";
import { withDefaults } from "../plan/arguments.ts";
import type { Capability } from "../plan/capability.ts";
import type { Program } from "../plan/step.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { Guard } from "./guard.ts";

/** A job that is about to start, with its true values. */
interface PendingJob {
  program: Program;
  capabilities: Record<string, Capability | undefined>;
  inputs: Fields;
  now: number;
}

/** The value of a template that reads only inputs which are known. One that fails is left for its step to report. */
function knownValue(template: Value, inputs: Fields, now: number): Value | undefined {
  const isKnown = references(template).every(
    ([root, name = ""]) => root === "inputs" && own(inputs, name) !== undefined,
  );
  try {
    return isKnown ? render(template, { inputs }, { now }) : undefined;
  } catch {
    return undefined;
  }
}

function checkKnownCalls(guard: Guard, job: PendingJob): void {
  for (const step of job.program.steps) {
    const capability = step.use === undefined ? undefined : own(job.capabilities, step.use);
    if (!capability) continue;
    const known = withDefaults(capability.inputs, {});
    for (const [name, template] of Object.entries(step.with ?? {})) {
      const value = knownValue(template, job.inputs, job.now);
      if (value === undefined) delete known[name];
      else if (value !== null) known[name] = value;
    }
    guard.check(capability, known);
    if (step.kind === "plan") checkKnownCalls(guard, { ...job, program: step.nested, inputs: known });
  }
}

/**
 * Shows the guard every argument that is known before the job starts, and gives its first objection, redacted.
 * So a step that is sure to be refused stops the job before its first step, and not halfway through.
 */
export function preflight(
  { guard, secrets }: { guard: Guard; secrets: Secrets },
  job: PendingJob,
): ErrorInfo | undefined {
  const inputs = { ...mapValues(job.program.inputs, () => null), ...job.inputs };
  try {
    checkKnownCalls(guard, { ...job, inputs });
    return undefined;
  } catch (error) {
    const { info } = toBehestError(error);
    return { ...info, message: secrets.redact(info.message) };
  }
}
