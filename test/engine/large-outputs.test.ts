import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lab, step } from "../support/lab.ts";

const yes = { yes: true };
const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=192" } };
const numbers = (count) => Array.from({ length: count }, (_, index) => index);
const padded = (count, size) => ({
  id: "each",
  for_each: numbers(count),
  value: `\${{ String(item).padEnd(${size}, "x") }}`,
});

describe("a for_each with an item over 1 MiB", () => {
  const bytes = {
    description: "Print some bytes",
    effect: "read",
    inputs: { count: { type: "integer" } },
    exec: { argv: ["sh", "-c", "head -c \"$0\" /dev/zero | tr '\\0' x", "${{ inputs.count }}"] },
  };
  const each = (counts) => ({ id: "each", use: "lab.bytes", for_each: counts, with: { count: "${{ item }}" } });

  test.each([[[3, 1_200_000]], [[3, 9_000_000, 9_000_000]], [[700_000, 700_000, 1_200_000]]])(
    "is given whole by jobs output: %j",
    async (counts) => {
      const box = lab({ bytes });
      box.write("plan.yaml", { steps: [each(counts)] });
      await box.cli("execute", "plan.yaml");
      for (const flags of [[], ["--step", "each"]]) {
        const { stdout } = await box.cli("jobs", "output", "last", ...flags);
        expect(JSON.parse(stdout).map(({ length }) => length)).toEqual(counts);
      }
    },
  );

  test("reaches a later step whole after a resume", async () => {
    const box = lab({ bytes });
    const behest = await box.open();
    const steps = [
      each([700_000, 700_000, 1_200_000]),
      { id: "same", value: "${{ steps.each.output }}" },
      step("gate", "flaky", { after: ["same"] }),
      { id: "save", use: "fs.write", with: { path: "all.txt", content: "${{ steps.same.output }}" }, after: ["gate"] },
    ];
    const { job } = await behest.execute({ steps }, yes);
    box.go();
    await behest.jobs.resume(job.id);
    expect(
      box
        .read("all.txt")
        .trim()
        .split("\n")
        .map(({ length }) => length),
    ).toEqual([700_000, 700_000, 1_200_000]);
  });
});

test("a for_each whose outputs exceed the memory runs, is shown and is resumed", { timeout: 180_000 }, async () => {
  const box = lab();
  const steps = [
    padded(1100, 200_000),
    step("gate", "flaky", { after: ["each"] }),
    { id: "all", value: "${{ steps.each.output.map(text => text.length).sum() }}", on_error: "continue" },
  ];
  box.write("plan.yaml", { steps, output: "${{ [steps.each.output.length, steps.each.output[1099].slice(0, 5)] }}" });
  expect((await box.cli("execute", "plan.yaml", "--yes", SMALL_HEAP)).error.message).toContain("not yet");
  const [each, , all] = (await box.cli("jobs", "show", "last", SMALL_HEAP)).data.job.steps;
  expect([each.children.length, each.item_statuses]).toEqual([100, { succeeded: 1100 }]);
  expect(all.error.message).toMatch(/cannot be read at once/);
  box.go();
  expect((await box.cli("jobs", "resume", "last", SMALL_HEAP)).data.job.output).toEqual([1100, "1099x"]);
});

test("outputs that were moved out of memory are read as they were", async () => {
  const box = lab();
  const behest = await box.open();
  const { job } = await behest.execute({
    steps: [padded(40, 500_000), { id: "sum", value: "${{ steps.each.output.map(text => text.length).sum() }}" }],
  });
  expect(job.steps[0].children.at(-1).output).toHaveProperty("$blob");
  expect(job.output).toBe(40 * 500_000);
  const { file } = await behest.jobs.output(job.id, { step: "each" });
  expect(JSON.parse(readFileSync(file, "utf8")).map((text) => Number.parseInt(text, 10))).toEqual(numbers(40));

  // A power cut can leave such a file empty.
  writeFileSync(join(box.home, "blobs", job.steps[0].children.at(-1).output.$blob), "");
  await expect(behest.jobs.output(job.id, { step: "each" })).rejects.toThrow(/damaged/);
});
