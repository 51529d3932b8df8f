import { expect, test } from "vitest";
import { totalOf, warningsOf } from "../../../src/plan/preview-wording.ts";
import { library } from "../../support/library.ts";

test("after a program, a delete is shown as a delete, and nothing is said to fail or to change no file", async () => {
  const { behest, write } = await library();
  write("f", "a\n");
  const steps = [
    { id: "build", use: "sys.run", with: { program: "sh", args: ["-c", "echo gen > f; touch made"] } },
    { id: "clean", use: "fs.delete", with: { path: "made" }, after: ["build"] },
    { id: "edit", use: "text.replace", with: { path: "f", pattern: "gen", replacement: "x" }, after: ["clean"] },
  ];
  const { job } = await behest.execute({ steps }, { preview: true });
  const [, clean, edit] = job.pending;
  expect(clean.changes).toEqual([{ path: "made", change: "deleted" }]);
  expect(edit.changes).toBeUndefined();
  for (const call of [clean, edit]) {
    expect(call.problem).toBeUndefined();
    expect(call.uncertain).toMatch(/^An earlier step may change these files first/);
  }
  expect(totalOf(job.pending)).toContain("delete 1 file");
  expect(warningsOf(job.pending)).toContain("2 calls cannot be shown for certain.");
  expect((await behest.jobs.approve(job.id)).job.status).toBe("succeeded");
});

test("a step whose values are not known yet also makes the calls after it uncertain", async () => {
  const steps = [
    { id: "first", use: "fs.write", with: { path: "a", content: "" } },
    { id: "second", use: "fs.write", with: { path: "made", content: "${{ steps.first.output.path }}" } },
    { id: "clean", use: "fs.delete", with: { path: "made" }, after: ["second"] },
  ];
  const { job } = await (await library()).behest.execute({ steps }, { preview: true });
  expect(job.later).toEqual(["second"]);
  expect(job.pending[1]).toMatchObject({ changes: [{ change: "deleted" }], uncertain: expect.any(String) });
  expect(job.pending[1].problem).toBeUndefined();
});
