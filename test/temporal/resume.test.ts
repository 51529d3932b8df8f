import { expect, it } from "vitest";
import { statusesOf, step } from "../support/lab.ts";
import { sandbox } from "../support/sandbox.ts";
import { ON_TEMPORAL, onTemporal, team } from "./support.ts";

onTemporal("resuming on Temporal", {}, (server) => {
  it("keeps the concurrency and the task queue, spreads no --skip, and retries a handled failure", async () => {
    const box = team(server());
    await box.worker();
    const behest = await box.open();
    const steps = [
      step("handled", "flaky", { on_error: "continue" }),
      step("gate", "flaky", { after: ["handled"] }),
      step("next", "mark", { needs: ["gate"] }),
      { id: "result", value: "${{ steps.handled.output }}" },
    ];
    const { id } = (await behest.execute({ steps }, { ...ON_TEMPORAL, concurrency: 1 })).job;
    box.go();
    const { job } = await behest.jobs.resume(id, { skip: ["gate"] });
    expect(statusesOf(job)).toEqual({ handled: "failed", gate: "skipped", next: "succeeded", result: "succeeded" });
    expect((await behest.jobs.resume(id, { retry: ["handled"] })).job).toMatchObject({
      output: "handled",
      concurrency: 1,
    });
    expect(box.marks()).toEqual(["next"]);

    const failing = (await behest.execute({ steps: [{ id: "a", value: "${{ fail('no') }}" }] }, ON_TEMPORAL)).job;
    box.writeHome("config.yaml", { temporal: { task_queue: "production" } });
    await expect((await box.open()).jobs.resume(failing.id)).rejects.toThrow(/task queue production/);
  });

  it("keeps the outputs of a large for_each in the store", async () => {
    const filler = {
      description: "Print 600 kB",
      effect: "read",
      exec: { argv: ["sh", "-c", "head -c 600000 /dev/zero | tr '\\0' x"] },
    };
    const box = team(server(), { capabilities: { filler }, temporal: { store: sandbox().cwd } });
    await box.worker();
    const steps = [
      { id: "each", use: "lab.filler", for_each: Array(40).fill(0) },
      { id: "sum", value: "${{ steps.each.output.map(text => text.length).sum() }}" },
    ];
    const { job } = await (await box.open()).execute({ steps }, { ...ON_TEMPORAL, concurrency: 2 });
    expect(job.output).toBe(40 * 600_000);
    expect(job.steps[0].children.at(-1).output).toHaveProperty("$blob");
  });
});
