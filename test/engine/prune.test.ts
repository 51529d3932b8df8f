import { readdirSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { describe, expect, test } from "vitest";
import { PRUNED_ROWS } from "../../src/store/prune-rows.ts";
import { insertRequest } from "../../src/store/requests.ts";
import { canMount, filesHolding, sizeOf, smallDisk } from "../store/support.ts";
import { lab, step, until } from "../support/lab.ts";
import { sandbox } from "../support/sandbox.ts";

const yes = { yes: true };

const PRINT = {
  description: "Print a word many times",
  effect: "read",
  inputs: { word: { type: "string" }, times: { type: "integer" } },
  exec: { argv: ["sh", "-c", 'yes "$0" | head -n "$1"', "${{ inputs.word }}", "${{ inputs.times }}"] },
};

const COUNT_PIPED = {
  inputs: { stdin: { type: "string", default: "nothing" } },
  steps: [{ id: "count", use: "text.count", with: { text: "${{ inputs.stdin }}" } }],
};

/** A home with a made-up word in each place where a job leaves data. It stays open, as under a running server. */
async function plantedHome() {
  const box = lab({ print: PRINT });
  const behest = await box.open();
  await behest.run("lab.look", { name: "plantedargument" });
  await behest.run("lab.print", { word: "plantedoutput", times: 30_000 });
  await behest.run("lab.print", { word: "plantedblob", times: 200_000 });
  const { plan: piped } = await behest.plan(COUNT_PIPED, {
    inputs: { stdin: "plantedpipe ".repeat(50_000) },
    piped: ["stdin"],
  });
  await behest.execute(piped.id, yes);
  const titled = { description: "plantedtitle", inputs: { name: { type: "string" } }, steps: [step("a", "look")] };
  const { plan } = await behest.plan(titled, { inputs: { name: "plantedvalue" } });
  await behest.execute(plan.id, { ...yes, inputs: { name: "plantedinput" } });
  insertRequest(behest.context.home.db, { plan_id: plan.id, source_id: plan.id, words: 1, request: "plantedrequest" });
  box.write("plantedfolder/file", "");
  await box.cli("lab", "flaky", "--yes", { cwd: join(box.cwd, "plantedfolder"), env: { NOTE: "plantedvariable" } });
  return { box, behest, piped, plan };
}

const JOB_DATA = ["argument", "output", "blob", "pipe", "input", "folder", "variable"].map((word) => `planted${word}`);
const PLAN_DATA = ["title", "value", "request"].map((word) => `planted${word}`);
const foundIn = (home, words) => words.filter((word) => filesHolding(home, word).length > 0);

test("the jobs' data is in no byte of the home afterwards, nor with --plans is the plans'", async () => {
  const { box, behest, piped, plan } = await plantedHome();
  expect(foundIn(box.home, [...JOB_DATA, ...PLAN_DATA])).toEqual(expect.arrayContaining(JOB_DATA.slice(0, 6)));
  const before = sizeOf(box.home);

  expect((await box.cli("jobs", "prune", "--keep", "0")).data).toMatchObject({
    pruned: 6,
    pruned_plans: 0,
    kept_plans: 2,
  });
  expect(foundIn(box.home, [...JOB_DATA, ...PLAN_DATA])).toEqual(PLAN_DATA);
  expect(sizeOf(box.home)).toBeLessThan(before / 4);
  await expect(behest.execute(piped.id, yes)).rejects.toThrow(/stdin/);
  expect((await behest.execute(plan.id, yes)).job.status).toBe("succeeded");

  expect(await behest.jobs.prune({ keep: 0, plans: true })).toMatchObject({
    pruned: 1,
    pruned_plans: 2,
    kept_plans: 0,
  });
  expect(filesHolding(box.home, "planted")).toEqual([]);
});

test("every table with a job's or a plan's rows is pruned", async () => {
  const { db } = (await sandbox().open()).context.home;
  const tables =
    db.all(`SELECT DISTINCT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
                         WHERE columns.name IN ('job', 'job_id', 'plan_id')`);
  expect(Object.keys(PRUNED_ROWS)).toEqual(expect.arrayContaining(tables.map(({ name }) => name)));
});

test("--plans leaves the plans that a job, an approval or another such plan needs, and those that are too new", async () => {
  const behest = await lab().open();
  const define = (description) => ({ description, steps: [step("a", "mark")] });
  const draft = async (description) => (await behest.plan(define(description))).plan;
  await draft("never run");
  await behest.plans.approve((await draft("approved")).id);
  await behest.plans.reject((await draft("rejected")).id);
  await behest.execute((await draft("pruned")).id, yes);
  const { plan: edited } = await behest.plans.edit((await draft("parent")).id, define("edited"));
  await behest.execute(edited.id, yes);
  await behest.plans.save(edited.id, "named");

  expect(await behest.jobs.prune({ olderThan: "1h", plans: true })).toMatchObject({ pruned: 0, pruned_plans: 0 });
  expect(await behest.jobs.prune({ plans: true, dryRun: true })).toMatchObject({ pruned: 0, pruned_plans: 2 });
  expect(await behest.jobs.prune({ keep: 1, plans: true })).toMatchObject({ pruned: 1, pruned_plans: 3 });
  expect((await behest.plans.list()).map(({ title }) => title)).toEqual(["edited", "parent", "approved"]);
  expect((await behest.run("workflow.named", {}, yes)).job.status).toBe("succeeded");
});

test("a running job goes on, and does not keep the files of the jobs that ended meanwhile", async () => {
  const box = lab({ print: PRINT });
  const killed = box.start(["lab", "hold_read", "--name", "killed"]);
  const running = box.start(["lab", "hold_read", "--name", "running"]);
  await Promise.all([box.holding("killed"), box.holding("running")]);
  await box.cli("lab", "print", "--word", "plantedblob", "--times", "200000");
  killed.kill("SIGKILL");
  await killed;
  expect((await box.cli("jobs", "prune", "--keep", "0")).data).toMatchObject({ pruned: 2 });
  expect(filesHolding(box.home, "plantedblob")).toEqual([]);
  expect(readdirSync(join(box.home, "locks"))).toHaveLength(1);
  box.go();
  expect((await running).exitCode).toBe(0);
  expect((await box.cli("jobs", "verify")).data).toMatchObject({ verified: 1 });
});

test("the draft that a killed step left is removed, with the record that names it", async () => {
  const box = sandbox();
  await box.cli("list");
  box.writeHome("drafts/0123456789ab", box.write(".plantedname.txt.123.abc.tmp", "half"));
  await box.cli("jobs", "prune", "--keep", "0");
  expect([filesHolding(box.home, "planted"), readdirSync(box.cwd)]).toEqual([[], []]);
});

test("a home that does not exist is not created", async () => {
  const box = sandbox();
  expect((await box.cli("jobs", "prune", "--keep", "0")).data).toMatchObject({ pruned: 0 });
  expect(readdirSync(box.root)).toEqual(["work"]);
});

describe.skipIf(!canMount)("on a full disk", () => {
  test("that the jobs themselves filled, the oldest are erased and the rest stay whole", async () => {
    const { box, behest } = await plantedHome();
    await behest.close();
    const disk = await smallDisk(box, 12);
    let printed = 0;
    const print = () => disk.cli("lab", "print", "--word", `later${printed++}`, "--times", "30000");
    while ((await print()).exitCode === 0);
    disk.fill();
    const before = sizeOf(disk.home);
    expect(await disk.cli("jobs", "prune", "--keep", "2", "--plans")).toMatchObject({ exitCode: 0 });
    expect([filesHolding(disk.home, "planted"), filesHolding(disk.home, "later0")]).toEqual([[], []]);
    expect(sizeOf(disk.home)).toBeLessThan(before / 2);
    expect((await disk.cli("jobs", "verify")).data).toMatchObject({ verified: 2 });
    expect((await disk.cli("lab", "look", "--name", "again")).data).toBe("again");
  });

  test("the plans that stay lose their piped data, and no spare copy is left", async () => {
    const { box, behest } = await plantedHome();
    await behest.close();
    const disk = await smallDisk(box, 12);
    disk.fill();
    expect((await disk.cli("jobs", "prune", "--keep", "0", "--dry-run")).data).toMatchObject({ pruned: 6 });
    expect((await disk.cli("jobs", "prune", "--keep", "0")).data).toMatchObject({ pruned: 6, kept_plans: 2 });
    expect(foundIn(disk.home, [...JOB_DATA, ...PLAN_DATA])).toEqual(PLAN_DATA);
    expect((await disk.cli("plans", "list")).data).toHaveLength(2);
    expect(readdirSync(box.root).filter((name) => name.includes("spare"))).toEqual([]);
  });

  test("a home of format 1 is pruned although there is no room to migrate it", async () => {
    const box = sandbox();
    await extract({ file: join(import.meta.dirname, "../store/fixtures/format-1.tar.gz"), cwd: box.root });
    const disk = await smallDisk(box, 4);
    disk.fill();
    expect((await disk.cli("jobs", "list")).exitCode).toBe(78);
    expect((await disk.cli("jobs", "prune", "--keep", "1", "--plans")).data).toMatchObject({
      pruned: 5,
      pruned_plans: 4,
    });
    expect(filesHolding(disk.home, '"title":"fails"')).toEqual([]);
    expect((await disk.cli("jobs", "list")).data).toMatchObject([{ title: "interrupted", status: "interrupted" }]);
    expect((await disk.cli("jobs", "verify")).data).toMatchObject({ verified: 1 });
  });

  test("a process that keeps the database open is named, and nothing is harmed", async () => {
    const box = lab({ print: PRINT });
    await box.cli("lab", "print", "--word", "plantedoutput", "--times", "30000");
    const disk = await smallDisk(box, 6);
    const running = disk.start("lab", "hold_read", "--name", "a");
    await box.holding("a");
    await until(async () => JSON.stringify(await disk.cli("jobs", "logs", "last")).includes("holding a"));
    disk.fill();
    const { error } = await disk.cli("jobs", "prune", "--keep", "0");
    expect(error.message).toContain(`while it is open in process ${running.pid} (`);
    running.kill("SIGKILL");
    await running;
    expect((await disk.cli("jobs", "prune", "--keep", "0")).exitCode).toBe(0);
    expect(filesHolding(disk.home, "planted")).toEqual([]);
  });
});
