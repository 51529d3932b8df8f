import fc from "fast-check";
import { expect, test } from "vitest";
import { progressOf } from "../../src/engine/prepare.ts";
import { compile, failure, foldOf, simulate } from "./simulation.ts";

const write = (id, more) => ({ id, use: "lab.write", ...more });
const handlers = {
  on_failure: [write("tell", { with: { value: "${{ job.error.message }}" } })],
  finally: [write("clean", { with: { value: "${{ job.status }}" } })],
};
const plan = {
  steps: [write("a", { with: { value: 1 } }), write("b", { needs: ["a"], with: { value: 2 } })],
  ...handlers,
};
const failing = (...steps) => ({ answer: ({ step }) => (steps.includes(step) ? failure() : undefined) });
const made = ({ calls }) => calls.map(({ step, args }) => (args.value === undefined ? step : `${step} ${args.value}`));
const goingOn = (fold, more) => progressOf({ state: fold, cause: "time", ...more }, (output) => output);

test.for([
  ["succeeded", {}, ["a 1", "b 2", "clean succeeded"], 2],
  ["failed", failing("a"), ["a 1", "tell Step a: It broke.", "clean failed"], null],
  ["cancelled", { cancelAfter: 0 }, ["tell The job was cancelled.", "clean cancelled"], null],
])("a job that has %s runs its handlers, and stays so", ([status, options, calls, output]) => {
  const run = simulate(compile(plan), options);
  expect([run.job.status, made(run), run.job.output]).toEqual([status, calls, output]);
});

test("a handler that fails stops no other, and is named after the first failure", () => {
  const on_failure = [write("undo"), write("tell", { after: ["undo"] }), write("boast", { needs: ["undo"] })];
  const { job, statuses } = simulate(compile({ ...plan, on_failure }), failing("a", "undo"));
  expect(statuses).toMatchObject({ undo: "failed", tell: "succeeded", boast: "skipped", clean: "succeeded" });
  expect(job.error.message).toBe("Step a: It broke.\nThe handler undo failed too: It broke.");
});

test("a handler's `needs` asks whether a step succeeded", () => {
  const on_failure = [write("undo_a", { needs: ["a"] }), write("undo_b", { needs: ["b"] })];
  expect(simulate(compile({ ...plan, on_failure }), failing("b")).statuses).toMatchObject({
    undo_a: "succeeded",
    undo_b: "skipped",
  });
});

test.for([
  [{}, "failed"],
  [{ for_each: [1] }, "failed"],
  [{ on_error: "continue" }, "succeeded"],
])("a `finally` with %o that fails leaves the job %s", ([more, status]) => {
  const run = simulate(compile({ ...plan, finally: [write("clean", more)] }), failing("clean", "clean[0]"));
  expect([run.job.status, run.statuses.tell]).toEqual([status, "skipped"]);
});

test("a cancel does not cut a handler's call short, but ends its wait", () => {
  const on_failure = [write("tell"), { id: "pause", wait: "1m" }];
  const { job, statuses } = simulate(compile({ ...plan, on_failure }), { ...failing("a"), cancelAfter: 3 });
  expect([job.status, statuses]).toMatchObject(["failed", { tell: "succeeded", pause: "failed", clean: "succeeded" }]);
});

test("a nested plan's handlers run before those around it, and only in items that began", () => {
  const steps = [{ id: "each", use: "lab.tidy", for_each: [1, 2], with: { value: "${{ item }}" } }];
  const run = simulate(compile({ steps, ...handlers }), { ...failing("each[0]/work"), slots: 1 });
  const error = "Step each[0]/work: It broke.";
  expect(made(run)).toEqual([
    "each[0]/work 1",
    `each[0]/tell ${error}`,
    "each[0]/clean failed",
    `tell ${error}`,
    "clean failed",
  ]);
});

test("the job's error names a handler that failed in a nested plan", () => {
  const { job } = simulate(compile({ steps: [{ id: "inner", use: "lab.tidy" }] }), failing("inner/work", "inner/tell"));
  expect(job.error.message).toBe("Step inner/work: It broke.\nThe handler inner/tell failed too: It broke.");
});

test("a nested plan that is stopped from outside is told why", () => {
  const run = simulate(compile({ steps: [write("a"), { id: "inner", use: "lab.tidy" }] }), failing("a"));
  expect(made(run).slice(2)).toEqual(["inner/tell Step a: It broke.", "inner/clean failed"]);
});

test("a handler can ask a person, and the job is still the failure that it was", () => {
  const program = compile({
    ...plan,
    on_failure: [{ id: "ask", approve: "Undo?" }, write("undo", { needs: ["ask"] })],
  });
  const { fold } = simulate(program, failing("a"));
  const answers = new Map([["ask", { status: "succeeded", output: {} }]]);
  const approved = simulate(program, { setup: goingOn(fold, { answers }) });
  expect([made(approved), approved.job.error.message]).toEqual([["undo", "clean failed"], "Step a: It broke."]);
  const cancelled = simulate(program, { setup: goingOn(fold), cancelled: true });
  expect([made(cancelled), cancelled.job.status]).toEqual([["clean failed"], "failed"]);
});

test("wherever a crash comes, the resumed job makes the same calls in all, and ends in the same way", () => {
  const steps = [
    write("a"),
    { id: "inner", use: "lab.tidy", needs: ["a"] },
    { id: "pause", wait: "1s", needs: ["inner"] },
  ];
  const paths = ["a", "inner/work", "inner/more", "inner/clean", "clean", "none"];
  const property = fc.property(fc.constantFrom(...paths), fc.boolean(), fc.nat(40), (bad, isTolerated, crash) => {
    const tolerating = steps.map((step) =>
      isTolerated && step.id === "inner" ? { ...step, on_error: "continue" } : step,
    );
    const program = compile({ steps: tolerating, ...handlers });
    const whole = simulate(program, failing(bad));
    // The events of one turn are stored together, so a crash comes just before a call.
    const starts = whole.events.flatMap(({ type }, index) => (type === "step.started" ? index : []));
    const kept = whole.events.slice(0, starts[crash % starts.length]);
    const setup = progressOf({ state: foldOf(program, kept) }, (output) => output);
    const resumed = simulate(program, { ...failing(bad), setup });
    expect([...made(whole).slice(0, crash % starts.length), ...made(resumed)]).toEqual(made(whole));
    expect([resumed.job.status, resumed.job.error?.type]).toEqual([whole.job.status, whole.job.error?.type]);
  });
  fc.assert(property, { seed: 16, numRuns: 300 });
});
