import { expect, test } from "vitest";
import { lookAhead } from "../../src/engine/look-ahead.ts";
import { compile, failure, setupOf, simulate } from "./simulation.ts";

const call = (id, value, more = {}) => ({ id, use: "lab.write", with: { value }, ...more });
const change = call("a", 1);

const foreseen = (steps) =>
  Array.from(lookAhead(setupOf(compile({ steps: [change, ...steps] }))), ({ type, step, args }) =>
    type === "call" ? `${step}=${args.value}` : `${type} ${step}`,
  ).slice(1);

test.each([
  ["follows by order alone", [call("b", 2, { after: ["a"] })], ["b=2"]],
  ["reads the output", [call("b", "${{ steps.a.output }}")], ["later b"]],
  ["reads the status", [call("b", 2, { if: "${{ steps.a.status === 'succeeded' }}" })], ["later b"]],
  ["reads it inside attempt()", [call("b", "${{ attempt(() => steps.a.output, 0) }}")], ["later b"]],
  ["is skipped whatever the output", [call("b", "${{ steps.a.output }}", { if: "${{ false }}" })], []],
  [
    "reads a value that follows by order",
    [{ id: "v", value: 5, after: ["a"] }, call("b", "${{ steps.v.output }}")],
    ["b=5"],
  ],
  [
    "needs a step that may be skipped",
    [call("b", 2, { if: "${{ steps.a.output }}" }), call("c", 3, { needs: ["b"] }), call("d", 4, { after: ["b"] })],
    ["later b", "later c", "d=4"],
  ],
  [
    "needs a later step that is sure to run",
    [call("b", "${{ steps.a.output }}"), call("c", 3, { needs: ["b"] })],
    ["later b", "c=3"],
  ],
  [
    "has items of both kinds",
    [call("b", "${{ item ? steps.a.output : 7 }}", { for_each: [0, 1] })],
    ["b[0]=7", "later b[1]"],
  ],
  ["is a named plan", [call("b", 2, { use: "lab.pair", after: ["a"] })], ["b/first=2", "later b/second"]],
  [
    "is sure to fail",
    [{ id: "v", value: 5 }, call("b", "${{ fail('no ' + steps.v.output) }}"), call("c", 3, { after: ["b"] })],
    ["fault b", "c=3"],
  ],
])("a step that %s", (_, steps, expected) => {
  expect(foreseen(steps)).toEqual(expected);
});

const mustWait = (_, { effect }) => effect !== "read";

test("a job is suspended only once nothing else can run", () => {
  const steps = [change, call("b", 2, { use: "lab.read" }), call("c", "${{ steps.b.output }}", { use: "lab.read" })];
  const { suspended, statuses } = simulate(compile({ steps }), { mustWait });
  expect({ suspended, ...statuses }).toEqual({ suspended: true, a: "pending", b: "succeeded", c: "succeeded" });
});

test.each([
  ["fails", { answer: () => failure() }, "failed", "blocked"],
  ["is cancelled", { cancelAfter: 1 }, "cancelled", "cancelled"],
])("a job whose read %s ends, and does not wait", (_, options, status, ofChange) => {
  const steps = [change, call("b", 2, { use: "lab.read" })];
  const { suspended, job, statuses } = simulate(compile({ steps }), { mustWait, ...options });
  expect([suspended, job.status, statuses.a]).toEqual([false, status, ofChange]);
});
