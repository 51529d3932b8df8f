import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const reading = {
  inputs: { files: { type: "array", items: { type: "string" } } },
  steps: [{ id: "read", for_each: "${{ inputs.files }}", use: "fs.read", with: { path: "${{ item }}" } }],
  output: "done",
};

async function opened(variables) {
  const box = sandbox(variables);
  const behest = await box.open();
  const run = async (...files) => (await behest.execute(reading, { inputs: { files } })).job.id;
  return { box, behest, run };
}

test("inputs, statuses, errors and the steps that only one job has are compared", async () => {
  const { box, behest, run } = await opened();
  box.write("a.txt", "one");
  const first = await run("a.txt");
  expect(await behest.jobs.diff(first, await run("a.txt"))).toMatchObject({ same: true, differences: [] });
  const { same, differences } = await behest.jobs.diff(first, await run("a.txt", "b.txt"));
  const byPlace = Object.fromEntries(differences.map(({ place, a, b }) => [place, [a, b]]));
  expect(same).toBe(false);
  expect(byPlace).toMatchObject({
    status: ["succeeded", "failed"],
    error: [null, expect.stringContaining("b.txt")],
    "inputs.files": [["a.txt"], ["a.txt", "b.txt"]],
    output: ["done", null],
    "steps.read[1].status": [null, "failed"],
  });
});

test("a large output is compared by its content, and given as a short diff with secrets masked", async () => {
  const { box, behest, run } = await opened({ SHOP_TOKEN: "a-private-value" });
  const lines = "a line\n".repeat(100_000);
  box.write("a.txt", `${lines}a-private-value\nold\n`);
  const first = await run("a.txt");
  expect((await behest.jobs.diff(first, await run("a.txt"))).same).toBe(true);
  box.write("a.txt", `${lines}a-private-value\nnew\n`);
  const { differences } = await behest.jobs.diff(first, await run("a.txt"));
  expect(differences).toEqual([
    { place: "steps.read[0].output", diff: expect.stringMatching(/‹secret SHOP_TOKEN.*\n-old\n\+new\n$/) },
  ]);
});

test("the order of fields is no difference, and a long list of differences is counted", async () => {
  const { behest } = await opened();
  const run = async (step) => (await behest.execute({ steps: [{ id: "a", ...step }], output: 1 })).job.id;
  expect(
    (await behest.jobs.diff(await run({ value: { x: 1, y: 2 } }), await run({ value: { y: 2, x: 1 } }))).same,
  ).toBe(true);
  const for_each = [...Array(250).keys()];
  const { differences, more } = await behest.jobs.diff(
    await run({ for_each, value: 1 }),
    await run({ for_each, value: 2 }),
  );
  expect([differences.length, more]).toEqual([200, 50]);
});

test("an agent cannot compare with another's job, and a person sees the changes as text", async () => {
  const { box, behest, run } = await opened();
  box.write("a.txt", "one\n\u001b[2J");
  const first = await run("a.txt");
  box.write("a.txt", "two\n\u001b[2J");
  const second = await run("a.txt");
  const agent = behest.as({ actor: { name: "bot", surface: "mcp", agent: true } });
  await expect(agent.jobs.diff(first, second)).rejects.toMatchObject({ type: "denied" });
  const { stdout } = await box.cli("jobs", "diff", first, second, "--human");
  expect(stdout).toMatch(/-one\n.*\+two/);
  expect(stdout).not.toContain("\u001b");
});
