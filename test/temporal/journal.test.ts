import { createRequire } from "node:module";
import { expect, it } from "vitest";
import { parseJson, toJson } from "../../src/core/value.ts";
import { Journal } from "../../src/temporal/journal.ts";
import { withTemporal } from "../../src/temporal/packages.ts";

const MARK = "‹secret TOKEN #abcdef›";
const BLOB = { $blob: "a".repeat(64), bytes: 2_000_000, parse: "json" };

function journalOf(steps, inputs = {}) {
  return new Journal({
    origin: { id: "job" },
    program: { inputs: {}, steps: steps.map((step) => ({ needs: [], effect: "read", ...step })) },
    capabilities: { "t.read": { id: "t.read", effect: "read", idempotent: true } },
    inputs,
    now: 0,
    finished: [],
  });
}

it.each([
  ["${{ inputs.login.token }}", MARK],
  ["${{ inputs.login.user.toUpperCase() }}", "ANN"],
  [`Bearer ${MARK}`, `Bearer ${MARK}`],
])("the workflow works out %s itself", (value, output) => {
  const commands = journalOf([{ id: "a", value }], { login: { user: "ann", token: MARK } }).apply({ type: "start" });
  expect(commands.at(-2).event).toMatchObject({ type: "job.finished", output });
});

it.each([
  "${{ inputs.token.length }}",
  "${{ inputs.token + '' }}",
  "x${{ inputs.token }}",
  "${{ inputs.keyed.real ?? 'none' }}",
  "${{ inputs.large.bytes }}",
  "${{ inputs.list.map(row => row.length) }}",
  `\${{ "${MARK}".length }}`,
  "${{ '‹sec' + 'ret TOKEN #abcdef›' }}",
])("the workflow leaves %s to a worker", (value) => {
  const inputs = { token: MARK, keyed: { [MARK]: 1 }, large: BLOB, list: [BLOB] };
  expect(journalOf([{ id: "a", value }], inputs).apply({ type: "start" })).toMatchObject([{ type: "consult" }]);
});

it("a new run takes over queued steps, open questions and attempts so far", () => {
  const steps = [
    { id: "each", use: "t.read", for_each: [1, 2, 3] },
    { id: "size", value: "${{ inputs.token.length }}" },
  ];
  const [first, second] = [1, 2].map(() => journalOf(steps, { token: MARK }));
  const error = { type: "integration_error", retryable: true };
  for (const told of [
    { type: "start" },
    { type: "granted", step: "each[0]" },
    { type: "succeeded", step: "each[0]", output: 12345678901234567891n },
    { type: "granted", step: "each[1]" },
    { type: "failed", step: "each[1]", error },
    { type: "woke", step: "each[1]" },
  ])
    first.apply(told);
  expect(second.replay(parseJson(toJson(first.entries)))).toMatchObject([
    { type: "consult", step: "size" },
    { type: "queue", step: "each[2]" },
    { type: "queue", step: "each[1]" },
  ]);
  expect(second.apply({ type: "granted", step: "each[1]" })).toMatchObject([{ type: "call", attempt: 2 }]);
  expect(second.apply({ type: "answered", id: 0, answer: { output: 7 } })).toMatchObject([{ event: { output: 7 } }]);
  second.apply({ type: "granted", step: "each[2]" });
  second.apply({ type: "succeeded", step: "each[2]", output: 3 });
  const [, whole] = second.apply({ type: "succeeded", step: "each[1]", output: 2 });
  expect(whole.event.output).toEqual([12345678901234567891n, 2, 3]);
});

it("says what to install when a package of Temporal's is missing", async () => {
  const load = async () => createRequire(import.meta.url)("@temporalio/absent");
  await expect(withTemporal(load)).rejects.toMatchObject({
    code: 78,
    suggestion: expect.stringMatching(/npm install .*@temporalio\/client@/),
  });
});

it("a new run knows when a wait began", () => {
  const steps = [{ id: "nap", kind: "wait", wait: "1h" }];
  const [first, second] = [1, 2].map(() => journalOf(steps));
  first.apply({ type: "start" }, 5000);
  second.replay(parseJson(toJson(first.entries)));
  expect(second.apply({ type: "woke", step: "nap" }, 3_600_000)).toEqual([{ type: "wait", step: "nap", ms: 5000 }]);
});
