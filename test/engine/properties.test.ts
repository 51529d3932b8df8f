import fc from "fast-check";
import { expect, test } from "vitest";
import { lookAhead } from "../../src/engine/look-ahead.ts";
import { progressOf } from "../../src/engine/prepare.ts";
import { isWithinStep } from "../../src/engine/step-paths.ts";
import { compile, failure, foldOf, setupOf, simulate } from "./simulation.ts";

const SETTINGS = { seed: 20260101, numRuns: 200 };

const stepShape = fc.record({
  use: fc.constantFrom("lab.read", "lab.write", "lab.put", "lab.wipe", "lab.pair", undefined),
  reads: fc.array(fc.nat(), { maxLength: 2 }),
  follows: fc.option(fc.tuple(fc.constantFrom("after", "needs"), fc.nat()), { freq: 2 }),
  decidedBy: fc.option(fc.nat(), { freq: 2 }),
  items: fc.option(fc.array(fc.nat(9), { maxLength: 3 }), { freq: 2 }),
  skipped: fc.integer({ min: 0, max: 7 }),
  tolerant: fc.boolean(),
});

const programs = fc.array(stepShape, { minLength: 1, maxLength: 7 }).map((shapes) => {
  const steps = shapes.map(({ use, reads, follows, decidedBy, items, skipped, tolerant }, at) => {
    const earlier = at === 0 ? [] : reads.map((n) => `steps.s${n % at}.output`);
    const value = `\${{ [${[at, ...earlier, ...(items ? ["item"] : [])].join(", ")}] }}`;
    return {
      id: `s${at}`,
      ...(use ? { use, with: { value } } : { value }),
      ...(items && { for_each: items }),
      ...(at > 0 && follows && { [follows[0]]: [`s${follows[1] % at}`] }),
      ...(at > 0 && decidedBy !== null && { if: `\${{ (steps.s${decidedBy % at}.output?.length ?? 0) < 2 }}` }),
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

/**
 * Previews a program and approves each wait, with a new scheduler for each run. The job loses every event after its
 * `crashAt`th, once, and is then resumed. It checks each call against what was shown.
 */
function previewAndApprove(program, host, crashAt) {
  const log = [{ type: "job.started", preview: "all_reads" }];
  const made = new Map();
  const shown = new Map();
  let later = [];
  for (let hasCrashed = false; ; ) {
    const state = foldOf(program, log);
    const { approvals, job } = state;
    if (job.status === "waiting") log.push({ type: "job.approved", actor: { name: "ann" } });
    else if (job.status !== "running") return { job, made, shown, events: log.length };
    else {
      const isApproved = approvals.extent !== "none";
      const mustWait = (path, { effect }) =>
        !approvals.calls.has(path) && (isApproved ? effect === "destructive" : effect !== "read");
      const kept = (state) => progressOf({ state, approval: {} }, (output) => output).finished;
      const run = simulate(program, { ...host, mustWait, finished: kept(state) });
      for (const { step, args, capability } of run.calls) {
        made.set(step, args);
        if (shown.has(step) && isApproved) expect(args).toEqual(shown.get(step));
        else if (capability.effect !== "read") {
          expect([isApproved, capability.effect]).toEqual([true, "write"]);
          expect(later.some((outer) => isWithinStep(step, outer))).toBe(true);
        }
      }
      log.push(...run.events);
      if (run.suspended) {
        const foreseen = [...lookAhead({ ...setupOf(program), finished: kept(foldOf(program, log)) })];
        const pending = foreseen.filter(({ type }) => type === "call");
        expect(pending).not.toEqual([]);
        for (const { step, args } of pending) shown.set(step, args);
        later = [...later, ...foreseen.filter(({ type }) => type === "later").map(({ step }) => step)];
        log.push({ type: "job.waiting", pending, later });
      }
    }
    if (hasCrashed || log.length <= crashAt) continue;
    hasCrashed = true;
    log.length = crashAt;
    if (log.at(-1).type !== "job.waiting") log.push({ type: "job.resumed", retry: [], skip: [] });
  }
}

test("a preview and its approvals make the plain run's calls, as shown, and give its result, whenever they crash", () => {
  const property = fc.property(programs, hosts, faults, (program, host, answer) => {
    const plain = simulate(program, { answer });
    const { events } = previewAndApprove(program, { ...host, answer }, Number.POSITIVE_INFINITY);
    for (let crashAt = 1; crashAt <= events; crashAt++) {
      const { job, made, shown } = previewAndApprove(program, { ...host, answer }, crashAt);
      expect([job.status, job.output]).toEqual([plain.job.status, plain.job.output]);
      // Which calls a failure keeps from starting depends on the order.
      if (plain.events.some(({ error }) => error)) continue;
      expect(made).toEqual(new Map(plain.calls.map(({ step, args }) => [step, args])));
      expect([...shown.keys()].filter((step) => !made.has(step))).toEqual([]);
    }
  });
  fc.assert(property, { ...SETTINGS, numRuns: 150 });
});
