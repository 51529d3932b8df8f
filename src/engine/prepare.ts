import type { Session } from "../drivers/session.ts";
import { BehestError, toBehestError } from "../errors.ts";
import { references, render } from "../expression/template.ts";
import { type Fields, mapValues, own, type Value } from "../expression/value.ts";
import { completeArguments, withDefaults } from "../plan/arguments.ts";
import type { Capability } from "../plan/capability.ts";
import type { Program } from "../plan/plan.ts";
import type { Launch, Resumption } from "./launch.ts";
import type { Outcome, Setting } from "./protocol.ts";
import { capabilityOf } from "./scope.ts";
import { loaded, outputOf, unmasked } from "./storable.ts";

/** The scheduler's setting for a job on this machine. It throws if the job must not start. */
export function prepare(session: Session, launch: Launch, startedAt: string, finished?: Setting["finished"]): Setting {
  const { secrets } = session;
  const setting: Setting = {
    program: unmasked(session, launch.plan),
    capabilities: launch.capabilities,
    inputs: secrets.unmask(launch.inputs) as Fields,
    now: Date.parse(startedAt),
    seed: launch.id,
    finished,
    load: (output) => loaded(session, output),
    enter: (capability, args) => enter(session, capability, args),
  };
  try {
    checkKnown(session, setting, setting.program, { ...mapValues(launch.plan.inputs, () => null), ...setting.inputs });
  } catch (error) {
    const { type, message, suggestion } = toBehestError(error);
    throw new BehestError(type, `Nothing ran: ${secrets.redact(message)}`, { suggestion, data: { plan: launch.plan } });
  }
  return setting;
}

/** Loads, checks and completes the arguments of a nested plan. */
export function enter(session: Session, capability: Capability, args: Fields): Fields {
  const given = mapValues(args, (value, name) =>
    own(capability.inputs, name)?.stream ? value : loaded(session, value),
  );
  const complete = completeArguments(capability.id, capability.inputs, given);
  session.guard.check(capability, complete);
  return complete;
}

/** A step that the guard is sure to refuse stops the job before its first step, not halfway through. */
function checkKnown(session: Session, setting: Setting, program: Program, inputs: Fields): void {
  const isKnown = (template: Value) =>
    references(template).every(([root, name = ""]) => root === "inputs" && own(inputs, name) !== undefined);
  for (const step of program.steps) {
    if (step.use === undefined) continue;
    const capability = capabilityOf(setting, step.use);
    const known = withDefaults(capability.inputs, {});
    for (const [name, template] of Object.entries(step.with ?? {})) {
      const value = isKnown(template) ? attempt(() => render(template, { inputs }, setting)) : undefined;
      if (value === undefined) delete known[name];
      else if (value !== null) known[name] = value;
    }
    session.guard.check(capability, known);
    if (step.nested) checkKnown(session, setting, step.nested, known);
  }
}

/** An expression that fails is reported by its step, if that step runs at all. */
function attempt(evaluate: () => Value): Value | undefined {
  try {
    return evaluate();
  } catch {
    return undefined;
  }
}

/** The steps that a resumed job does not run again. */
export function finishedSteps({ fold, skip }: Resumption, unmask: (output: Value) => Value) {
  const finished = new Map<string, Outcome>(skip.map((path) => [path, { status: "skipped", output: null }]));
  for (const step of fold.steps.values()) {
    const { id, status, error } = step;
    if (!fold.isFinished(step) || finished.has(id)) continue;
    finished.set(id, { status, output: outputOf(step, unmask), error });
  }
  return finished;
}
