import { expect, test } from "vitest";
import { checkPlan } from "../../src/plan/check.ts";
import { toMermaid } from "../../src/plan/mermaid.ts";
import { toWritten } from "../../src/plan/plan.ts";
import { parsePlan } from "../../src/plan/plan-schema.ts";
import { capabilities, compile } from "../engine/simulation.ts";

function faultsOf(written) {
  const { definition, faults } = parsePlan(written);
  const all = definition ? checkPlan(definition, { lookup: (id) => capabilities[id] }).faults : faults;
  return all.map(({ place, message }) => `${place}: ${message}`);
}

const until = { condition: "${{ output }}", within: "1m" };
const read = { id: "a", use: "lab.read" };

test.for([
  [{ use: "lab.write", until }, "steps.a.until: lab.write is not idempotent"],
  [{ use: "lab.pair", until }, "steps.a.until: repeats one call"],
  [{ value: 1, until }, "steps.a.until: repeats one call"],
  [{ ...read, until, retry: { attempts: 2 } }, "already tries a failed call again"],
  [{ ...read, until: { ...until, every: "0s" } }, "until.every: leaves no pause"],
  [{ ...read, until: { ...until, condition: "output === 1" } }, "until.condition: is text, which is always true"],
  [{ ...read, until: { condition: true } }, "until.within: expected a duration"],
  [{ wait: 30 }, "wait: expected a duration"],
  [{ wait: "soon" }, 'steps.a.wait: "soon" is not a duration'],
  [{ wait: "${{ 30 }}" }, "steps.a.wait"],
  [{ wait: "99999999999w" }, "waits for at most 365d"],
  [{ wait: "1s", timeout: "1s" }, "steps.a.timeout: means nothing beside `wait`"],
  [{ wait: "1s", approve: "Go?" }, "a step has either"],
  [{ approve: true }, "expected the question to ask"],
  [{ approve: " " }, "steps.a.approve: is empty"],
  [{ approve: "${{ inputs.nope }}" }, "steps.a.approve"],
  [{ approve: "Go?", on_error: "continue" }, "would go on after a rejection"],
  [{ value: "${{ job.error }}" }, "steps.a.value"],
])("the step %j is refused", ([step, fault]) => {
  expect(faultsOf({ steps: [{ id: "a", ...step }] })).toEqual([expect.stringContaining(fault)]);
});

test.for([
  [{ on_failure: [{ id: "h", value: "${{ job.eror }}" }] }, "on_failure.h.value"],
  [{ finally: [{ id: "h", use: "lab.nope" }] }, "finally.h.use: there is no capability"],
  [{ on_failure: [{ id: "h", value: 1, needs: ["f"] }], finally: [{ id: "f", value: 1 }] }, "`f` is in `finally`"],
  [{ finally: [{ id: "f", value: 1 }], output: "${{ steps.f.output }}" }, "output: `f` is in `finally`"],
  [{ finally: [read] }, "a duplicate of the step id"],
])("the handlers %j are refused", ([more, fault]) => {
  expect(faultsOf({ steps: [read], ...more })).toEqual([expect.stringContaining(fault)]);
});

test("handlers are written back as lists, and drawn in boxes", () => {
  const written = { steps: [{ id: "go", approve: "Go?" }], on_failure: [read], finally: [{ id: "z", wait: "1s" }] };
  expect(toWritten(parsePlan(written).definition)).toEqual(written);
  expect(toMermaid(compile(written))).toMatch(/go<br>approve[\s\S]*subgraph on_failure\s+s1\s+end\s+subgraph finally/);
});

const ask = { id: "go", approve: "Go?" };
const write = { id: "w", use: "lab.write" };

test.for([
  [{ steps: [ask, write] }, "steps.go: no step needs this approval, so `w` would run"],
  [{ steps: [read, { ...ask, needs: ["a"] }, { ...write, needs: ["a"] }] }, "no step needs this approval"],
  [{ on_failure: [ask, { ...write, after: ["go"] }] }, "on_failure.go: no step needs this approval"],
  [{ finally: [{ id: "f", value: 1, if: "${{ job.status === 'success' }}" }] }, '"success" is none of succeeded'],
  [{ finally: [{ id: "f", value: "${{ 'failure' == steps.a.status }}" }] }, '"failure" is none of succeeded'],
  [{ finally: [{ id: "f", value: "Ended: ${{ job.error.message }}" }] }, "`job.error` is null after a success"],
  [{ steps: [{ ...read, until: "${{ output }}" }] }, "expected `condition` and `within`"],
  [{ steps: [{ ...read, until: { ...until, condition: "${{ steps.a.output }}" } }] }, "which is itself"],
])("the slip %j is refused", ([plan, fault]) => {
  expect(faultsOf({ steps: [read], ...plan })).toEqual([expect.stringContaining(fault)]);
});

test.for([
  { steps: [write, ask] },
  { steps: [ask, read] },
  { steps: [{ ...ask, needs: ["a"] }, { ...read, needs: ["w"] }, write] },
  { steps: [ask, { ...write, after: ["go"] }] },
  { on_failure: [ask, { ...write, if: "${{ steps.go.status === 'succeeded' }}" }] },
  {
    finally: [{ id: "f", value: "${{ job.error?.message }} ${{ job.status === 'failed' ? job.error.message : '' }}" }],
  },
  { finally: [{ id: "f", value: "${{ job.error.message }}", if: "${{ job.status !== 'succeeded' }}" }] },
])("the plan %j has no slip", (plan) => {
  expect(faultsOf({ steps: [read], ...plan })).toEqual([]);
});
