import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { sandbox } from "../support/sandbox.ts";

// A test cannot mount NFS, so the system's answer is the one part that is not real.
const disk = vi.hoisted(() => ({ type: 0xef53 }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, statfsSync: (path) => ({ ...fs.statfsSync(path), ...disk }) };
});

test("a home that has moved to a network disk stops using shared memory, and keeps its jobs", async () => {
  const box = sandbox();
  const plan = {
    steps: [{ id: "note", use: "fs.append", for_each: ["a", "b"], with: { path: "log", content: "${{ item }}" } }],
  };
  const usesSharedMemory = () => existsSync(join(box.home, "behest.db-shm"));
  const before = await box.open();
  await before.execute(plan, { yes: true });
  expect(usesSharedMemory()).toBe(true);
  await before.close();

  disk.type = 0x6969;
  const [one, other] = [await box.open(), await box.open()];
  const jobs = await Promise.all([one, other].map((behest) => behest.execute(plan, { yes: true })));
  expect([jobs.map(({ job }) => job.status), usesSharedMemory()]).toEqual([["succeeded", "succeeded"], false]);
  expect(await one.jobs.list()).toHaveLength(3);
  await one.jobs.prune({ olderThan: "0s" });
  expect(await other.jobs.list()).toEqual([]);
});
