import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isAlive, lab, until } from "../support/lab.ts";

const KILLS = Number(process.env.SOAK_KILLS ?? 5);
const WRITERS = Number(process.env.SOAK_WRITERS ?? 8);

const script = 'echo $$ >> pids; sleep 0.01; echo "$1" >> marks; sleep 0.01 & echo $! >> pids; wait; echo "$1"';
const capability = (effect) => ({
  description: "Leave a mark",
  effect,
  inputs: { name: { type: "string" } },
  exec: { argv: ["sh", "-c", script, "sh", "${{ inputs.name }}"] },
});

// Each step's mark is its own path.
const steps = [
  { id: "first", use: "lab.effect", with: { name: "first" } },
  { id: "look", use: "lab.read", with: { name: "look" } },
  {
    id: "each",
    use: "lab.effect",
    needs: ["first"],
    for_each: [0, 1, 2, 3, 4, 5],
    with: { name: "each[${{ item }}]" },
  },
  // A preview cannot know its argument, so the job waits a second time before it.
  { id: "last", use: "lab.wipe", needs: ["each", "look"], with: { name: "${{ steps.first.status && 'last' }}" } },
];
// The same with each step that waits, and with handlers. The nested plan fails, and the job goes on from that.
const flow = {
  steps: [
    ...steps.slice(0, -1),
    { id: "pause", wait: "30ms", needs: ["first"] },
    {
      id: "poll",
      use: "lab.count",
      until: { condition: "${{ output >= 3 }}", every: "10ms", within: "1h" },
      needs: ["pause"],
    },
    { id: "inner", use: "workflow.inner", on_error: "continue", needs: ["poll"] },
    { id: "go", approve: "Go on?", needs: ["inner"] },
    { ...steps.at(-1), needs: ["each", "look", "go"] },
  ],
  finally: [{ id: "clean", use: "lab.effect", with: { name: "clean" } }],
};
const inner = {
  steps: [{ id: "bad", use: "lab.fail" }],
  on_failure: [{ id: "tell", use: "lab.effect", with: { name: "inner/tell" } }],
  finally: [{ id: "tidy", use: "lab.effect", with: { name: "inner/tidy" } }],
};
const reading = (script) => ({
  description: script,
  effect: "read",
  exec: { argv: ["sh", "-c", script], parse: "json" },
});

const HANDLED = ["clean", "inner/tell", "inner/tidy"];
const EFFECTS = ["first", "last", ...steps[2].for_each.map((item) => `each[${item}]`)].sort();

const leaves = (steps) => steps.flatMap((step) => (step.children ? leaves(step.children) : step));

const LONG = { timeout: 60_000 + KILLS * 10_000 };

test.for([
  ["a plain run", "--yes"],
  ["a preview and its approvals", "--preview"],
  ["waits, an approval and handlers", "--yes", flow],
])(
  `${KILLS} kills of %s repeat no effect, lose no finished step and leave no process`,
  LONG,
  async ([, flag, definition = { steps }]) => {
    const box = lab({
      effect: capability("write"),
      read: capability("read"),
      wipe: capability("destructive"),
      count: reading("echo >> polls; wc -l < polls"),
      fail: reading("exit 1"),
    });
    box.writeHome("plans/inner.yaml", inner);
    const behest = await box.open();
    const { plan } = await behest.plan(definition);
    const moments = fc.sample(
      fc.noBias(fc.tuple(fc.integer({ min: 1, max: definition === flow ? 50 : 22 }), fc.nat(25))),
      {
        seed: 9,
        numRuns: KILLS * 12,
      },
    );
    let kills = 0;

    /** Runs the CLI, kills it a while after its nth event, and gives the steps that it reported as finished. */
    async function killed(args) {
      const [moment, delay] = moments.pop();
      // A preview has few events before it waits.
      const nth = args.includes("--preview") ? 1 + (moment % 4) : moment;
      const runner = box.start([...args, "--events", "--concurrency", "3"]);
      const heard = [];
      for await (const line of runner) {
        if (heard.push(line) === nth && kills < KILLS) void sleep(delay).then(() => runner.kill("SIGKILL"));
      }
      if ((await runner).signal === "SIGKILL") kills++;
      return heard.flatMap((line) => /"step.finished","step":"([^"]+)","status":"succeeded"/.exec(line)?.[1] ?? []);
    }

    while (kills < KILLS) {
      box.write("marks", "");
      box.write("polls", "");
      let args = ["execute", plan.id, flag];
      let finished = [];
      const approved = new Set();
      for (;;) {
        box.write("pids", "");
        const before = box.marks();
        const reported = await killed(args);
        await until(() => !box.read("pids").split("\n").filter(Boolean).some(isAlive));
        expect(
          box
            .marks()
            .slice(before.filter(Boolean).length)
            .filter((mark) => finished.includes(mark)),
        ).toEqual([]);
        const { job } = await behest.jobs.show((await behest.jobs.list({ limit: 1 }))[0].id);
        const succeeded = [...job.steps, ...leaves(job.steps)]
          .filter(({ status }) => status === "succeeded")
          .map(({ id }) => id);
        expect(succeeded).toEqual(expect.arrayContaining([...finished, ...reported]));
        finished = succeeded;
        const unapproved = box.marks().filter((mark) => EFFECTS.includes(mark) && !approved.has(mark));
        if (flag === "--preview") expect(unapproved).toEqual([]);
        if (definition === flow && !finished.includes("go")) expect(box.marks()).not.toContain("last");
        if (job.status === "succeeded") break;
        if (job.status === "waiting") {
          for (const { step } of job.pending) approved.add(step);
          args = ["jobs", "approve", job.id];
          continue;
        }
        expect(job.status).toBe("interrupted");
        // The kill ends the approval of whatever has not yet run.
        for (const mark of approved) if (!box.marks().includes(mark)) approved.delete(mark);
        // As a person would: look whether each unknown step took effect.
        const unknown = leaves(job.steps).filter(({ status }) => status === "unknown");
        args = [
          "jobs",
          "resume",
          job.id,
          ...unknown.flatMap(({ id }) => [box.marks().includes(id) ? "--skip" : "--retry", id]),
        ];
      }
      expect(
        box
          .marks()
          .filter((mark) => mark !== "look")
          .sort(),
      ).toEqual(definition === flow ? [...EFFECTS, ...HANDLED].sort() : EFFECTS);
    }
    await behest.jobs.verify();
  },
);

test(`${WRITERS} commands that write to one new home at once all succeed`, { timeout: 300_000 }, async () => {
  const box = lab();
  const names = Array.from({ length: WRITERS }, (_, n) => `n${n}`);
  const results = await Promise.all(names.map((name) => box.cli("run", "lab.mark", "--name", name, "--yes")));
  expect(results.map(({ data, error }) => error ?? data)).toEqual(names);
  expect(await (await box.open()).jobs.verify()).toMatchObject({ verified: WRITERS });
});
