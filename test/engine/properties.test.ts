import fc from "fast-check";
import { expect, test } from "vitest";
import { isWithinStep } from "../../src/engine/step-paths.ts";
import { compile, failure, foldOf, simulate } from "./simulation.ts";

const SETTINGS = { seed: 20260101, numRuns: 200 };

const stepShape = fc.record({
  use: fc.constantFrom("lab.read", "lab.write", "lab.put", "lab.pair", undefined),
  reads: fc.array(fc.nat(), { maxLength: 2 }),
  items: fc.option(fc.array(fc.nat(9), { maxLength: 3 }), { freq: 2 }),
  skipped: fc.integer({ min: 0, max: 7 }),
  tolerant: fc.boolean(),
});

const programs = fc.array(stepShape, { minLength: 1, maxLength: 7 }).map((shapes) => {
  const steps = shapes.map(({ use, reads, items, skipped, tolerant }, at) => {
    const earlier = at === 0 ? [] : reads.map((n) => `steps.s${n % at}.output`);
    const value = `\${{ [${[at, ...earlier, ...(items ? ["item"] : [])].join(", ")}] }}`;
    return {
      id: `s${at}`,
      ...(use ? { use, with: { value } } : { value }),
      ...(items && { for_each: items }),
      ...(skipped === 0 && { if: "${{ false }}" }),
      ...(tolerant && { on_error: "continue" }),
    };
  });
  return compile({ steps, output: `\${{ [${steps.map(({ id }) => `steps.${id}.output`)}] }}` });
});

const hosts = fc
  .record({ picks: fc.array(fc.nat(), { minLength: 8 }), slots: fc.integer({ min: 1, max: 4 }) })
  .map(({ picks, slots }) => {
    let turn = 0;
    return { slots, choose: (count) => picks[turn++ % picks.length] % count };
  });

/** The same steps fail in every run, whatever the order. */
const faults = fc.nat(12).map(
  (n) =>
    ({ step }) =>
      [...step].reduce((sum, c) => sum + c.charCodeAt(0), 0) % 13 === n ? failure() : undefined,
);

test("each step runs at most once, only after its needs, and every job ends with nothing open", () => {
  const cancels = fc.option(fc.nat(12), { nil: undefined, freq: 2 });
  const property = fc.property(programs, hosts, faults, cancels, (program, host, answer, cancelAfter) => {
    const { events, calls, statuses, running, ended, fold } = simulate(program, { ...host, answer, cancelAfter });
    expect(new Set(calls.map(({ step }) => step)).size).toBe(calls.length);
    const done = new Set();
    for (const { type, step } of events) {
      if (type === "step.started") {
        const owner = step.split(/[/[]/)[0];
        expect(fold.definitionOf(owner).needs.filter((need) => !done.has(need))).toEqual([]);
        if (step.endsWith("/second")) expect(done).toContain(step.replace("second", "first"));
      }
      if (type === "step.finished") expect(done.size).toBeLessThan(done.add(step).size);
    }
    expect(Object.values(statuses).filter((status) => /pending|running/.test(status))).toEqual([]);
    expect({ running, ended }).toEqual({ running: 0, ended: 1 });
  });
  fc.assert(property, SETTINGS);
});

function resume(program, events, options) {
  const fold = foldOf(program, events);
  const kept = [...fold.steps.values()].filter((step) => fold.isFinished(step));
  const resumed = simulate(program, { ...options, finished: new Map(kept.map((step) => [step.id, step])) });
  expect(resumed.calls.filter(({ step }) => kept.some(({ id }) => isWithinStep(step, id)))).toEqual([]);
  const whole = foldOf(program, [...events, { type: "job.resumed", retry: [], skip: [] }, ...resumed.events]);
  expect(kept.map(({ id }) => whole.steps.get(id).status)).toEqual(kept.map(({ status }) => status));
  return whole.job;
}

test("a resume from any prefix of events gives the same result, and repeats no finished step", () => {
  const property = fc.property(programs, hosts, hosts, faults, (program, host, other, answer) => {
    const { job, events } = simulate(program, { ...host, answer });
    for (let length = 0; length < events.length; length++) {
      const { status, output } = resume(program, events.slice(0, length), { ...other, answer });
      expect({ status, output }).toEqual({ status: job.status, output: job.output });
    }
  });
  fc.assert(property, { ...SETTINGS, numRuns: 100 });
});

test("a resume after a cancel at any moment gives the result of an undisturbed run", () => {
  const property = fc.property(programs, hosts, fc.nat(20), (program, host, cancelAfter) => {
    const { events } = simulate(program, { ...host, cancelAfter });
    expect(resume(program, events, host).output).toEqual(simulate(program).job.output);
  });
  fc.assert(property, SETTINGS);
});
