import { BehestError } from "../core/errors.ts";
import { toStoredJson } from "../core/stored-json.ts";
import { type Fields, own, type Value } from "../core/value.ts";
import { sizeOf } from "../engine/output-size.ts";
import { Deferred, type SchedulerSetup } from "../engine/protocol.ts";
import { type RenderOptions, references, render } from "../expression/template.ts";
import type { Capability } from "../plan/capability.ts";
import { upgradeProgram } from "../plan/upgrade.ts";
import type { Submission, WorkerAnswer, WorkerQuestion } from "./contract.ts";
import { needsWorker, readsWorkerValue, textPassedWhole } from "./needs-worker.ts";

const ITEM_VALUE_CHARACTERS = 48 * 1024 * 1024;

/** The scheduler's setup inside the workflow. What only a worker can work out is deferred until it is in `answers`. */
export function workflowSchedulerSetup(submission: Submission, answers: Map<string, WorkerAnswer>): SchedulerSetup {
  function ask(question: WorkerQuestion): Value {
    const text = toStoredJson(question);
    const answer = answers.get(text);
    if (!answer) throw new Deferred(text);
    if ("output" in answer) return answer.output;
    const { type, message, ...details } = answer.failure.error;
    throw new BehestError(type, message, details);
  }

  // A workflow cannot write a blob, so it holds such values for as long as there is room.
  let room = ITEM_VALUE_CHARACTERS;
  function spill(output: Value): Value {
    room -= sizeOf(output);
    if (room >= 0) return output;
    throw new BehestError("integration_error", "The values of the job's items are too large for a workflow to hold.", {
      suggestion: "Have each item give only what is needed, or use the local engine.",
    });
  }

  const { program, inputs, now, zone = "UTC", origin, capabilities, finished, waits, stops, begun } = submission;
  return {
    program: upgradeProgram(program),
    inputs,
    now,
    zone,
    seed: origin.id,
    capabilities: capabilities as Record<string, Capability>,
    finished: new Map(finished),
    waits: new Map(waits),
    stops: new Map(stops),
    begun: new Set(begun),
    // Temporal's timers need no process.
    staysForWaits: true,
    load: (output) => output,
    spill,
    enter: ({ id, hash }, args) => ask({ type: "enter", capability: { id, hash }, args }) as Fields,
    render(template, scope, options = {}) {
      const names = scope as Fields;
      const value = renderHere(template, names, options);
      return value !== undefined ? value : ask({ type: "render", template, names: partRead(template, names), options });
    },
  };
}

/** Gives nothing where a worker might get another result. */
function renderHere(template: Value, names: Fields, options: RenderOptions): Value | undefined {
  try {
    const whole = textPassedWhole(template, names);
    if (whole !== undefined) return whole;
    if (needsWorker(template) || readsWorkerValue(template, names)) return undefined;
    const value = render(template, names, options);
    // Text that was put together to look like a mark must not be taken for one.
    return needsWorker(value) ? undefined : value;
  } catch {
    // The sandbox lacks some of Node's globals, so only a worker can tell that the expression is at fault.
    return undefined;
  }
}

/** The inputs, steps and variables that a template mentions. */
function partRead(template: Value, names: Fields): Fields {
  const paths = references(template);
  const part: Fields = {};
  for (const root of Object.keys(names)) {
    const fields = paths.filter(([name]) => name === root).map(([, field]) => field);
    const value = names[root] as Fields;
    if (fields.length === 0) continue;
    const whole =
      (root !== "steps" && root !== "inputs") || fields.some((field) => own(value, field ?? "") === undefined);
    part[root] = whole ? value : Object.fromEntries(Object.entries(value).filter(([name]) => fields.includes(name)));
  }
  return part;
}
