import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { isAlive, statusesOf, step, until } from "../support/lab.ts";
import { ON_TEMPORAL, onTemporal, team } from "./support.ts";

const chain = (use) => ({
  steps: [step("before", "mark"), step("held", use, { needs: ["before"] }), step("after", "mark", { needs: ["held"] })],
});

onTemporal("a job on Temporal, when something dies", { durable: true }, (server) => {
  it("leaves a lost worker's write unknown, repeats only its read, and resumes", async () => {
    const box = team(server(), { temporal: { lost_after: "6s" } });
    const [behest, first] = await Promise.all([box.open(), box.worker()]);
    const steps = [...chain("hold_write").steps, step("read", "hold_read")];
    const { id, done } = await behest.executor.start({ steps }, ON_TEMPORAL);
    const pids = [await box.holding("held"), await box.holding("read")];
    await first.end();
    await until(() => !pids.some(isAlive));
    box.go();
    await box.worker();
    const { job } = await done;
    expect(statusesOf(job)).toMatchObject({ before: "succeeded", held: "unknown", after: "blocked" });
    expect(job.error.message).toBe("Step held: The worker that ran it was lost. It may have taken effect.");

    await expect(behest.jobs.resume(id)).rejects.toMatchObject({ code: 77 });
    const resumed = await behest.jobs.resume(id, { skip: ["held"] });
    expect(resumed.job).toMatchObject({ id, engine: "temporal", status: "succeeded" });
    expect(box.marks().sort()).toEqual(["after", "before", "held", "read", "read"]);
    expect(await behest.jobs.verify(id)).toMatchObject({ verified: 1 });
  });

  it("goes on without its client, and the log catches up with no worker there", async () => {
    const box = team(server());
    const worker = await box.worker();
    box.write("plan.yaml", chain("hold_write"));
    for (const signal of ["SIGKILL", "SIGHUP"]) {
      box.write("held.pid", "");
      const client = box.start(["execute", "plan.yaml", "--engine", "temporal", "--yes"]);
      await box.holding("held");
      client.kill(signal);
      await client;
    }
    box.go();
    await until(async () =>
      (await server().temporal("workflow", "count", "-q", 'ExecutionStatus="Running"')).stdout.endsWith(" 0"),
    );
    await worker.end();
    const shows = await Promise.all([1, 2].map(() => box.cli("jobs", "show", "last")));
    for (const { data } of shows) expect(data.job).toMatchObject({ status: "succeeded", output: "after" });
    expect((await box.cli("jobs", "list")).data.map(({ status }) => status)).toEqual(["succeeded", "succeeded"]);
    expect((await box.cli("jobs", "verify")).data.verified).toBe(2);
    expect(box.marks().sort()).toEqual(["after", "after", "before", "before", "held", "held"]);
  });

  it("is cancelled down to a step's processes, and shows what a step prints meanwhile", async () => {
    const box = team(server());
    const [behest] = await Promise.all([box.open(), box.worker()]);
    const steps = [step("write", "hold_write"), step("read", "hold_read"), step("next", "mark", { needs: ["read"] })];
    const { id, done } = await behest.executor.start({ steps }, ON_TEMPORAL);
    const pids = [await box.holding("write"), await box.holding("read")];
    await until(async () => (await behest.jobs.logs(id)).some(({ text }) => text?.includes("holding write")));
    const { job } = await behest.jobs.cancel(id);
    expect(job.error.message).toBe("The job was cancelled. 1 step may have taken effect.");
    expect(statusesOf(job)).toEqual({ write: "unknown", read: "cancelled", next: "cancelled" });
    expect(pids.filter(isAlive)).toEqual([]);
    expect((await done).job.status).toBe("cancelled");
  });

  it("lets a worker that is told to stop finish its step", async () => {
    const box = team(server());
    const [behest, worker] = await Promise.all([box.open(), box.worker()]);
    const { done } = await behest.executor.start(chain("hold_write"), ON_TEMPORAL);
    await box.holding("held");
    const stopping = worker.end("SIGTERM");
    await box.worker();
    box.go();
    expect((await stopping).exitCode).toBe(0);
    expect((await done).job.status).toBe("succeeded");
    expect(box.marks()).toEqual(["before", "held", "after"]);
  });

  it("outlives the server, even if a write ends while it is down", async () => {
    const box = team(server(), { temporal: { lost_after: "2m" } });
    const [behest] = await Promise.all([box.open(), box.worker()]);
    const { done } = await behest.executor.start(chain("hold_write"), ON_TEMPORAL);
    const pid = await box.holding("held");
    await server().kill();
    box.go();
    await until(() => !isAlive(pid));
    await sleep(1000);
    await server().start();
    expect((await done).job).toMatchObject({ status: "succeeded", output: "after" });
    expect(box.marks()).toEqual(["before", "held", "after"]);
  });
});
