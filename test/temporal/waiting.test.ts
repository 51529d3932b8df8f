import { expect, it, vi } from "vitest";
import { ON_TEMPORAL, onTemporal, team } from "./support.ts";

const note = (id, more) => ({ id, use: "fs.append", with: { path: "log", content: id }, ...more });

const release = (approval = {}) => ({
  steps: [
    note("check"),
    { id: "go", approve: "Release ${{ steps.check.output.path }}?", ...approval },
    note("tag", { needs: ["go"] }),
  ],
  on_failure: [{ ...note("tell"), with: { path: "log", content: "${{ job.error.message }}" } }],
  finally: [note("tidy")],
});

onTemporal("a job that waits for a person", {}, (server) => {
  async function waitingJob(plan = release()) {
    const box = team(server());
    const worker = await box.worker();
    const behest = await box.open();
    const { job } = await behest.execute(plan, ON_TEMPORAL);
    return { box, behest, worker, job, log: () => box.read("log").trim().split("\n") };
  }

  it("shows its question and what comes next, outlives its worker, and goes on once", async () => {
    const { box, behest, worker, job, log } = await waitingJob();
    expect(job).toMatchObject({ status: "waiting", questions: [{ step: "go", text: "Release log?" }] });
    expect(job.pending[0]).toMatchObject({
      step: "tag",
      effect: "write",
      action: expect.stringContaining("content=tag"),
    });
    await worker.end("SIGKILL");
    await box.worker();

    const answers = await Promise.allSettled([behest.jobs.approve(job.id), behest.jobs.approve(job.id)]);
    const [approved, ...others] = answers.flatMap(({ value }) => value?.job ?? []);
    expect([approved.status, approved.steps[1].output.by, others]).toEqual(["succeeded", "tester", []]);
    expect(log()).toEqual(["check", "tag", "tidy"]);
    expect(await behest.jobs.verify(job.id)).toMatchObject({ verified: 1 });
  });

  it.each([
    ["reject", "failed", "Step go: tester rejected it."],
    ["cancel", "cancelled", expect.stringContaining("cancelled")],
  ])("runs its handlers after a %s", async (answer, status, told) => {
    const { behest, job, log } = await waitingJob();
    expect((await behest.jobs[answer](job.id)).job.status).toBe(status);
    expect(log()).toEqual(["check", told, "tidy"]);
  });

  it("cannot be approved once it has expired", async () => {
    const { behest, job, log } = await waitingJob(release({ timeout: "1ms" }));
    expect((await behest.jobs.approve(job.id)).job.status).toBe("failed");
    expect(log()).toEqual(["check", expect.stringContaining("expired"), "tidy"]);
  });

  it("sleeps through a long wait in Temporal, and runs its handlers if it is cancelled there", async () => {
    const box = team(server());
    await box.worker();
    const behest = await box.open();
    const events = [];
    const onEvent = (event) => events.push(event);
    const running = behest.execute(
      { steps: [{ id: "nap", wait: "2h" }], finally: [note("tidy")] },
      { ...ON_TEMPORAL, onEvent },
    );
    await vi.waitFor(() => expect(events.at(-1)?.type).toBe("step.waiting"), { timeout: 60_000 });
    await behest.jobs.cancel(events[0].job_id);
    expect([(await running).job.status, box.read("log").trim()]).toEqual(["cancelled", "tidy"]);
  });

  it("is refused before it starts if a handler asks for a rollback", async () => {
    const box = team(server());
    const plan = { steps: [note("check")], on_failure: [{ id: "back", use: "undo.job" }] };
    await expect((await box.open()).execute(plan, ON_TEMPORAL)).rejects.toThrow("Temporal keeps nothing for undo");
    expect(box.exists("log")).toBe(false);
  });
});
