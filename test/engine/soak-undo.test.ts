import { chmodSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readTree } from "../support/changes.ts";
import { sandbox } from "../support/sandbox.ts";

const KILLS = Number(process.env.SOAK_KILLS ?? 5);
const NAMES = ["a", "b", "c", "d"];

const each = (id, use, args, after) => ({ id, use, for_each: NAMES, with: args, after });
const note = "notes/${{ item }}.txt";

const steps = [
  each("edit", "text.replace", { path: note, pattern: "old", replacement: "new" }),
  each("extend", "fs.append", { path: note, content: "more" }, ["edit"]),
  each("copy", "fs.copy", { from: note, to: "copies/${{ item }}.txt" }, ["extend"]),
  each("move", "fs.move", { from: note, to: "notes/${{ item }}.md" }, ["copy"]),
  each("remove", "fs.delete", { path: "logs/${{ item }}", recursive: true }),
  each("write", "fs.write", { path: "${{ item }}.cfg", content: "fresh", overwrite: true }),
];

const LONG = { timeout: 60_000 + KILLS * 10_000 };

test(`${KILLS} kills of approved jobs and of their undos still give back the tree`, LONG, async () => {
  const box = sandbox();
  for (const path of NAMES.flatMap((name) => [`notes/${name}.txt`, `logs/${name}/1.log`, `${name}.cfg`])) {
    const file = box.write(path, `old ${path}\n`);
    chmodSync(file, 0o640);
    utimesSync(file, 1_600_000_000, 1_600_000_000.25);
  }
  const before = readTree(box.cwd);
  const behest = await box.open();
  const { plan } = await behest.plan({ steps });
  const moment = fc.tuple(fc.integer({ min: 1, max: 70 }), fc.nat(8));
  const moments = fc.sample(fc.noBias(moment), { seed: 14, numRuns: KILLS * 12 });
  let kills = 0;

  /** Runs the CLI, and kills it a while after its nth event. It gives the exit code, if there is one. */
  async function killed(...args) {
    const [nth, delay] = moments.pop();
    const runner = box.start([...args, "--events"]);
    let heard = 0;
    for await (const _ of runner) {
      if (++heard === nth && kills < KILLS) void sleep(delay).then(() => runner.kill("SIGKILL"));
    }
    const { signal, exitCode, stdout } = await runner;
    if (signal === "SIGKILL") kills++;
    // 82 is right if there is nothing left to take back, and the comparison of the trees shows whether that is so.
    else expect(args[0] === "undo" ? [0, 82] : [0], stdout.slice(-2000)).toContain(exitCode);
    return exitCode;
  }

  while (kills < KILLS) {
    const { job } = await behest.execute(plan.id, { preview: true });
    expect(readTree(box.cwd)).toEqual(before);
    await killed("jobs", "approve", job.id);
    let exitCode = await killed("undo", job.id, "--yes");
    while (exitCode === undefined) {
      // An undo that was killed is finished by resuming it, or by undoing the job again.
      const [undo] = await behest.jobs.list({ limit: 1 });
      const resumes = undo.status === "interrupted" && kills % 2 === 0;
      exitCode = await (resumes ? killed("jobs", "resume", undo.id) : killed("undo", job.id, "--yes"));
    }
    expect(readTree(box.cwd)).toEqual(before);
  }
  await behest.jobs.verify();
});
