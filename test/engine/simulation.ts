import { BehestError } from "../../src/core/errors.ts";
import { JobState } from "../../src/engine/job-state.ts";
import { Scheduler } from "../../src/engine/scheduler.ts";
import { checkPlan } from "../../src/plan/check.ts";
import { fromWritten } from "../../src/plan/plan.ts";

const origin = { layer: "user", file: "lab.yaml" };
const inputs = { value: { optional: true } };
const capability = (id, effect, more = {}) => [
  id,
  { id, description: id, effect, idempotent: effect === "read", inputs, builtin: id, hash: id, origin, ...more },
];

export const capabilities = Object.fromEntries([
  capability("lab.read", "read"),
  capability("lab.write", "write"),
  capability("lab.put", "write", { idempotent: true }),
  capability("lab.wipe", "destructive"),
  capability("lab.tidy", "write", {
    builtin: undefined,
    steps: [
      { id: "work", use: "lab.write", with: { value: "${{ inputs.value }}" } },
      { id: "more", use: "lab.write", needs: ["work"] },
      { id: "tell", use: "lab.write", with: { value: "${{ job.error.message }}" }, handler: "on_failure" },
      { id: "clean", use: "lab.write", with: { value: "${{ job.status }}" }, handler: "finally" },
    ],
  }),
  capability("lab.pair", "write", {
    builtin: undefined,
    steps: [
      { id: "first", use: "lab.read", with: { value: "${{ inputs.value }}" } },
      { id: "second", use: "lab.write", with: { value: "${{ steps.first.output }}" } },
    ],
  }),
]);

export const failure = (more = {}) => ({
  type: "failed",
  error: new BehestError("integration_error", "It broke.", more).info,
  ...more,
});

export function compile(definition) {
  const { program, faults } = checkPlan(fromWritten(definition), { lookup: (id) => capabilities[id] });
  if (faults.length > 0) throw new Error(JSON.stringify(faults));
  return program;
}

export const setupOf = (program) => ({
  program,
  capabilities,
  inputs: {},
  now: 0,
  seed: "job",
  load: (output) => output,
  enter: (_, args) => args,
});

export const START = Date.parse("2026-01-01T00:00:00.000Z");

export function foldOf(program, events) {
  const at = new Date(START).toISOString();
  const fold = new JobState({ id: "job", status: "running", started_at: at }, program);
  for (const event of events) fold.apply({ at, ...event });
  return fold;
}

/**
 * Hosts a scheduler with no I/O. `answer` says how each call ends, and `choose` which of the things that could happen
 * next does. By default the oldest does, and a call gives back its argument. Only a timer makes time pass.
 */
export function simulate(program, options = {}) {
  const { answer = () => undefined, choose = () => 0, slots = 100, finished, seed = "job", cancelAfter } = options;
  const scheduler = new Scheduler({
    ...setupOf(program),
    seed,
    finished,
    mustWait: options.mustWait,
    ...options.setup,
  });
  let { now = START } = options;
  let suspension = null;
  const [events, calls, waits, queue, due] = [[], [], [], [], []];
  const aborted = new Set();
  let running = 0;
  let ended = 0;
  let suspended = false;

  function end(call) {
    running--;
    const outcome = aborted.has(call.step) ? failure({ cut: "abort" }) : answer(call);
    send({ step: call.step, ...(outcome ?? { type: "succeeded", output: call.args.value ?? null }) });
  }

  function send(event) {
    for (const command of scheduler.apply(event, now)) {
      const { type, step } = command;
      if (type === "record") events.push(command.event);
      if (type === "queue") queue.push(step);
      if (type === "abort") aborted.add(step);
      if (type === "finish") ended++;
      if (type === "suspend") [suspended, suspension] = [true, command];
      if (type === "wait") {
        waits.push(command.ms);
        const wakeAt = now + command.ms;
        due.push(() => {
          now = Math.max(now, wakeAt);
          send({ type: "woke", step });
        });
      }
      if (type === "call") {
        running++;
        calls.push(command);
        events.push({ type: "step.started", step, attempt: command.attempt, once: command.once });
        due.push(() => end(command));
      }
    }
  }

  send({ type: "start", cancelled: options.cancelled });
  for (let turn = 0, next = 0; !ended && !suspended; turn++) {
    if (turn === cancelAfter) send({ type: "cancel" });
    else if (running < slots && next < queue.length) send({ type: "granted", step: queue[next++] });
    else if (due.length > 0) due.splice(choose(due.length), 1)[0]();
    else throw new Error("The job is stuck.");
  }
  const fold = foldOf(program, events);
  const statuses = Object.fromEntries([...fold.steps].map(([path, { status }]) => [path, status]));
  return { job: fold.job, fold, statuses, events, calls, waits, running, ended, suspended, suspension, now };
}
