import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const append = (id, path, more) => ({ id, use: "fs.append", with: { path, content: "${{ item }}" }, ...more });

test("a resume makes again the files that a handler deleted, and only those", async () => {
  const box = sandbox();
  const behest = await box.open();
  const plan = {
    steps: [
      append("begun", "log", { for_each: ["begun"] }),
      append("first", "work/a", { for_each: ["one", "two"] }),
      { id: "between", value: 1, after: ["begun", "first"] },
      { id: "input", use: "fs.read", with: { path: "input" }, after: ["between"] },
      append("second", "work/a", { for_each: ["${{ steps.input.output }}"] }),
      { id: "keep", use: "fs.copy", with: { from: "work/a", to: "result" }, after: ["second"] },
    ],
    finally: [{ id: "tidy", use: "fs.delete", with: { path: "work", recursive: true } }],
  };
  const { job } = await behest.execute(plan, { yes: true });
  expect([job.status, box.exists("work")]).toEqual(["failed", false]);
  box.write("input", "three");
  expect((await behest.jobs.resume(job.id)).job.status).toBe("succeeded");
  expect([box.read("result").trim(), box.read("log").trim()]).toEqual(["one\ntwo\nthree", "begun"]);
});
