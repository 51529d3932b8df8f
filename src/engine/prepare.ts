import { BehestError } from "../core/errors.ts";
import { type Fields, mapValues, own, type Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import { completeArguments } from "../plan/arguments.ts";
import type { Capability } from "../plan/capability.ts";
import { preflight } from "../policy/preflight.ts";
import { isRawContent, spillOutput } from "./inner-blobs.ts";
import type { Launch, Resumption } from "./launch.ts";
import type { Progress, SchedulerSetup, StepOutcome } from "./protocol.ts";
import { loadBlobs, storedOutputOf, unmaskProgram } from "./stored-values.ts";

/** The scheduler's setup for a job on this machine. It throws if the job must not start. */
export function schedulerSetup(
  session: Session,
  launch: Launch,
  startedAt: string,
  progress?: Progress,
): SchedulerSetup {
  const { secrets } = session;
  const setup: SchedulerSetup = {
    program: unmaskProgram(secrets, launch.plan),
    capabilities: launch.capabilities,
    inputs: secrets.unmask(launch.inputs),
    now: Date.parse(startedAt),
    zone: launch.zone,
    seed: launch.id,
    ...progress,
    load: (output) => loadBlobs(session, output),
    spill: (output) => spillOutput(session.blobs, output),
    enter: (capability, args) => nestedPlanInputs(session, capability, args),
  };
  const objection = preflight(session, setup);
  if (!objection) return setup;
  const { type, message, suggestion } = objection;
  throw new BehestError(type, `Nothing ran: ${message}`, { suggestion, data: { plan: launch.plan } });
}

/** Loads, checks and completes the arguments of a nested plan. */
export function nestedPlanInputs(session: Session, capability: Capability, args: Fields): Fields {
  const given = mapValues(args, (value, name) =>
    own(capability.inputs, name)?.stream && isRawContent(value) ? value : loadBlobs(session, value),
  );
  const complete = completeArguments(capability.id, capability.inputs, given);
  session.guard.check(capability, complete);
  return complete;
}

/** Where a job goes on from. A resume tries its failures again, unless a crash came while they were being handled. */
export function progressOf(
  {
    state,
    retry = [],
    skip = [],
    again = [],
    approval,
    cause,
    answers,
  }: Pick<Resumption, "state"> & Partial<Resumption>,
  unmask: (output: Value) => Value,
): Progress {
  const { flow } = state;
  const keepsFailures = approval !== undefined || cause !== undefined || flow.stops.size > 0;
  const finished = new Map<string, StepOutcome>(answers);
  for (const path of [...state.skippedByPerson, ...skip]) {
    finished.set(path, { status: "skipped", output: null, by_person: true });
  }
  const runsAgain = new Set(again);
  for (const step of state.steps.values()) {
    const { id, status, error, unmet } = step;
    const isKept = state.isFinished(step) || (keepsFailures && flow.wentWrong.has(id) && !retry.includes(id));
    if (!isKept || finished.has(id) || runsAgain.has(id)) continue;
    finished.set(id, { status, output: storedOutputOf(step, unmask), error, unmet });
  }
  const waits = new Map([...flow.waits].filter(([path]) => !runsAgain.has(path)));
  return { finished, waits, stops: new Map(flow.stops), begun: new Set(keepsFailures ? flow.begun : []) };
}
