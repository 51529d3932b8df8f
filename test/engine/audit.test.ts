import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { csvLines } from "../../src/cli/views/job-csv.ts";
import { lab, step } from "../support/lab.ts";

const yes = { yes: true };

async function history(capabilities) {
  const box = lab(capabilities);
  const behest = await box.open();
  const { job: good } = await behest.execute(
    { description: "=Tidy up", steps: [step("a", "look"), step("Zebra", "mark")] },
    yes,
  );
  const { job: bad } = await behest.run("lab.flaky", { name: "x" }, yes);
  return { box, behest, good, bad };
}

test("lists by status, capability, plan, time and text", async () => {
  const { behest, good, bad } = await history();
  const cases = [
    [{}, [bad, good]],
    [{ limit: 1 }, [bad]],
    [{ status: "failed" }, [bad]],
    [{ capability: "lab.m*" }, [good]],
    [{ plan: good.plan_id.slice(0, 8) }, [good]],
    [{ since: "1h" }, [bad, good]],
    [{ until: "2001-01-01" }, []],
    [{ text: "tidy" }, [good]],
    [{ text: "zebra" }, [good]],
    [{ text: "not yet" }, [bad]],
    [{ text: "job_id" }, []],
  ];
  for (const [filter, jobs] of cases) {
    expect(
      (await behest.jobs.list(filter)).map(({ id }) => id),
      JSON.stringify(filter),
    ).toEqual(jobs.map(({ id }) => id));
  }
  for (const filter of [{ status: "done" }, { since: "soon" }])
    await expect(behest.jobs.list(filter)).rejects.toMatchObject({ code: 85 });
});

test("counts, exports, and recalls a capability's calls", async () => {
  const { box, behest, good, bad } = await history();
  const stats = await behest.jobs.stats();
  expect(stats).toMatchObject({ jobs: 2, statuses: { succeeded: 1, failed: 1 } });
  expect(stats.capabilities).toContainEqual(expect.objectContaining({ id: "lab.flaky", calls: 1, failed: 1 }));
  expect([...(await behest.jobs.export())]).toMatchObject([{ id: bad.id }, { id: good.id, output: "Zebra" }]);
  const csv = [...csvLines([good])].join("").trim().split("\n");
  expect([csv.length, csv[1]]).toEqual([3, expect.stringContaining("'=Tidy up")]);
  expect(await behest.jobs.calls("lab.flaky", { status: "failed" })).toMatchObject([
    { job_id: bad.id, cwd: box.cwd, args: { name: "x" } },
  ]);
});

test.each([
  ["UPDATE job_events SET event = replace(event, 'lab.look', 'lab.else') WHERE job = 1", /event \d was changed/],
  ["DELETE FROM job_events WHERE job = 1 AND seq = 2", /event 2 is missing/],
  ["DELETE FROM job_events WHERE job = 1 AND event ->> 'type' = 'job.finished'", /is missing/],
  ["DELETE FROM job_events WHERE job = 1", /event 1 is missing/],
  ["UPDATE jobs SET status = 'failed' WHERE seq = 1", /does not agree/],
])("verify finds: %s", async (sql, message) => {
  const { behest, good, bad } = await history();
  expect(await behest.jobs.verify()).toMatchObject({ verified: 2 });
  behest.context.home.db.run(sql);
  await expect(behest.jobs.verify(good.id)).rejects.toThrow(message);
  expect(await behest.jobs.verify(bad.id)).toMatchObject({ verified: 1 });
});

test("prunes old jobs with the files that only they used", async () => {
  const argv = ["sh", "-c", "head -c $0 /dev/zero", "${{ inputs.size }}"];
  const { box, behest } = await history({
    bytes: {
      description: "Bytes",
      effect: "read",
      inputs: { size: { type: "integer" } },
      exec: { argv, parse: "binary" },
    },
  });
  await behest.run("lab.bytes", { size: 10 });
  const { job } = await behest.run("lab.bytes", { size: 20 });
  await expect(behest.jobs.prune()).rejects.toMatchObject({ code: 85 });
  expect(await behest.jobs.prune({ olderThan: "1d" })).toMatchObject({ pruned: 0, freed_bytes: 0 });
  expect(await behest.jobs.prune({ keep: 1, dryRun: true })).toMatchObject({ pruned: 3 });
  expect(await behest.jobs.prune({ keep: 1 })).toMatchObject({ pruned: 3, freed_bytes: 10 });
  expect(readdirSync(join(box.home, "blobs"))).toEqual([job.output.$blob]);
  expect(await behest.jobs.verify()).toMatchObject({ verified: 1 });
});

test("a rollback is a plan of the finished steps' undos, latest first, with outputs as plain text", async () => {
  const undo = (name) => ({ use: "lab.mark", with: { name } });
  const inner = {
    description: "Inner",
    inputs: { name: { type: "string" } },
    steps: [step("in", "mark", { undo: undo("undo ${{ inputs.name }}") })],
  };
  const box = lab({ inner });
  const behest = await box.open();
  const steps = [
    step("a", "mark", { with: { name: "${{ '$' + '{{ 1 + 1 }}' }}" }, undo: undo("undo ${{ output }}") }),
    step("each", "mark", { needs: ["a"], for_each: [1, 2], undo: undo("undo ${{ item }}") }),
    step("nested", "inner", { needs: ["each"] }),
    step("plain", "mark", { needs: ["nested"] }),
    step("never", "flaky", { needs: ["plain"], undo: undo("undo never") }),
  ];
  const { job } = await behest.execute({ steps }, { ...yes, concurrency: 1 });
  box.write("marks", "");
  const { plan, remaining } = await behest.jobs.rollback(job.id);
  expect(remaining).toEqual([{ step: "plain", reason: "it names no undo" }]);
  await expect(behest.execute(plan.id)).rejects.toMatchObject({ code: 77 });
  await behest.execute(plan.id, yes);
  expect(box.marks()).toEqual(["undo nested", "undo 2", "undo 1", "undo ${{ 1 + 1 }}"]);
});
