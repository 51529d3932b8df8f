import { expect, test } from "vitest";
import { shop } from "../shop.ts";

test("of the keys that a shape hides, only those that the request says are shown", async () => {
  const { behest, write } = await shop();
  write("deploy.yaml", { workloads: { worker: { count: 1 }, payroll: { count: 2 } } });
  const { content } = (await behest.planner.prompt("scale the workers in deploy.yaml")).messages[1];
  expect(content).toContain('Record<string, { count: number }> } It has "workloads.worker".');
  expect(content).not.toContain("payroll");
});
