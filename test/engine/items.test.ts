import { describe, expect, test } from "vitest";
import { lab, statusesOf, step } from "../support/lab.ts";

const yes = { yes: true };
const has = {
  description: "Say whether a file exists",
  effect: "read",
  inputs: { name: { type: "string" }, none_ok: { type: "boolean", default: false } },
  exec: { argv: ["sh", "-c", '[ -e "$1" ] && echo 1 || echo 0', "sh", "${{ inputs.name }}"], parse: "json" },
  expect: { condition: "${{ output > 0 || inputs.none_ok }}", message: "There is no ${{ inputs.name }}." },
};
const each = (use, names, more) => step("each", use, { for_each: names, with: { name: "${{ item }}" }, ...more });

describe("a capability's expect", () => {
  test.each([
    ["a call that meets it", step("go", "has"), { status: "succeeded", output: 1 }],
    ["a call that does not", step("a", "has"), { status: "failed", error: { message: "There is no a." } }],
    ["a call whose input allows that", step("a", "has", { with: { name: "a", none_ok: true } }), { output: 0 }],
    ["one item that meets it", each("has", ["a", "go"]), { status: "succeeded", output: [0, 1] }],
    ["no item that does", each("has", ["a", "b"]), { error: { message: expect.stringContaining("There is no a.") } }],
    ["no items", each("has", []), { status: "succeeded" }],
    ["only skipped items", each("has", ["a"], { if: "${{ index > 0 }}" }), { status: "succeeded" }],
  ])("with %s", async (_, only, expected) => {
    const box = lab({ has });
    box.go();
    expect((await (await box.open()).execute({ steps: [only] })).job).toMatchObject(expected);
  });
});

test.each([
  ["stopped the job", {}, {}],
  ["was handled", { on_error: "continue" }, { retry: ["each"] }],
])("items that all missed the expectation run again, when that %s", async (_, options, decisions) => {
  const box = lab({ has });
  const behest = await box.open();
  const { job } = await behest.execute({ steps: [each("has", ["a", "go"], options)] });
  box.go();
  expect((await behest.jobs.resume(job.id, decisions)).job).toMatchObject({ status: "succeeded", output: [0, 1] });
});

describe("a for_each under on_error: continue", () => {
  test("fails when all its items do, and the plan goes on", async () => {
    const steps = [each("flaky", ["a", "b"], { on_error: "continue" }), step("next", "mark", { needs: ["each"] })];
    const { job } = await (await lab().open()).execute({ steps }, yes);
    expect(statusesOf(job)).toEqual({ each: "failed", next: "succeeded" });
    expect(job.steps[0].error.message).toMatch(/^All 2 items failed.*not yet/s);
    expect(job.steps[0].output).toEqual([null, null]);
    expect(job.steps[0].children.map(({ error }) => error.code)).toEqual([105, 105]);
  });

  test("counts some failures everywhere, until they are retried", async () => {
    const box = lab({ has: { ...has, expect: undefined, exec: { argv: ["cat", "${{ inputs.name }}"] } } });
    box.write("a", "A");
    box.write("plan.yaml", { steps: [each("has", ["a", "b", "c"], { on_error: "continue" })] });
    const { data, notices, exitCode } = await box.cli("execute", "plan.yaml");
    expect([exitCode, notices]).toEqual([0, ["2 of 3 items failed in step each."]]);
    expect(data.job).toMatchObject({ failed_items: 2, steps: [{ status: "succeeded", failed_items: 2 }] });
    expect((await box.cli("jobs", "show", "last", "--human")).stdout).toContain("2 of 3 items failed");
    box.write("b", "B");
    const retried = await box.cli("jobs", "resume", "last", "--retry", "each[1]");
    expect(retried.notices).toEqual(["1 of 3 items failed in step each."]);
    expect(retried.data.job).toMatchObject({ failed_items: 1, output: ["A", "B", null] });
  });
});
