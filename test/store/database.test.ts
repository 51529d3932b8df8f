import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { extract } from "tar";
import { describe, expect, onTestFinished, test } from "vitest";
import { listen } from "../../src/server/server.ts";
import { MIGRATIONS } from "../../src/store/migrations/index.ts";
import { client } from "../server/support.ts";
import { statusesOf } from "../support/lab.ts";
import { sandbox } from "../support/sandbox.ts";
import { filesHolding } from "./support.ts";

/** A home that fixtures/write-home.sh made with the first release. */
async function releasedHome() {
  const box = sandbox();
  await extract({ file: join(import.meta.dirname, "fixtures", "format-1.tar.gz"), cwd: box.root });
  const behest = await box.open();
  const jobs = await behest.jobs.list();
  return {
    box,
    behest,
    jobs,
    jobCalled: (title) => jobs.find((job) => job.title === title),
    go: () => writeFileSync(join(box.root, "go"), ""),
    marks: () => readFileSync(join(box.root, "marks"), "utf8").trim().split("\n"),
  };
}

describe("a home of format 1", () => {
  test("has all its plans and jobs, and their hash chains hold", async () => {
    const { box, behest, jobs, jobCalled } = await releasedHome();
    expect(jobs.map(({ title, status }) => [title, status])).toEqual([
      ["interrupted", "interrupted"],
      ["lab.large", "succeeded"],
      ["bundled", "failed"],
      ["fails", "failed"],
      ["nested", "succeeded"],
      ["greet", "succeeded"],
    ]);
    expect((await behest.plans.list()).map(({ title }) => title)).toEqual([
      "interrupted",
      "bundled",
      "fails",
      "nested",
      "greet",
    ]);
    expect(await behest.jobs.verify()).toMatchObject({ verified: 6 });
    expect((await behest.jobs.show(jobCalled("greet").id)).job.output).toBe("HELLO");
    expect((await box.cli("plans", "show", jobCalled("nested").plan_id, "--human")).stdout).toMatch(
      /each {2}workflow\.greet.*say {2}lab\.mark.*= loud/s,
    );
  });

  test("keeps its large output, named plan, import and token", async () => {
    const { box, behest, jobCalled } = await releasedHome();
    const { file } = await behest.jobs.output(jobCalled("lab.large").id);
    expect(readFileSync(file, "utf8")).toBe("line\n".repeat(300_000));
    expect((await behest.run("workflow.greet", { name: "ann" }, { yes: true })).job.output).toBe("ANN");
    expect(await behest.sources.list()).toMatchObject([{ name: "pets", kind: "openapi", capabilities: 1 }]);
    expect((await behest.inspect("pets.list")).http.url).toBe("https://pets.example/pets");
    const server = await listen(behest, { port: 0 });
    onTestFinished(server.stop);
    const token = readFileSync(join(box.root, "token"), "utf8").trim();
    expect((await client(server.local, token)("GET /api/me")).data).toMatchObject({ name: "reader", role: "viewer" });
  });

  test("resumes its interrupted and failed jobs, and repeats nothing", async () => {
    const { behest, jobCalled, go, marks } = await releasedHome();
    go();
    expect((await behest.jobs.resume(jobCalled("interrupted").id)).job.status).toBe("succeeded");
    // The step reads a secret that the earlier release stored as a mark.
    expect((await behest.jobs.resume(jobCalled("fails").id)).job.output).toBe("made-up-token-1234".length);
    expect(marks()).toEqual(["after before"]);
    expect(await behest.jobs.verify()).toMatchObject({ verified: 6 });
  });

  test("is found by --text", async () => {
    const { behest } = await releasedHome();
    const titlesWith = async (text) => (await behest.jobs.list({ text })).map(({ title }) => title);
    expect(await titlesWith('"$HOME/holding" INTERRUPTED')).toEqual(["interrupted"]);
    expect(await titlesWith("code exited")).toEqual(["bundled", "fails"]);
  });

  test("is erased by a prune", async () => {
    const { box, behest } = await releasedHome();
    expect(await behest.jobs.prune({ keep: 0, plans: true })).toMatchObject({ pruned: 6, pruned_plans: 5 });
    for (const text of ["interrupted", "job.started"]) expect(filesHolding(box.home, text)).toEqual([]);
    expect(readdirSync(join(box.home, "blobs"))).toEqual([]);
    expect((await behest.run("workflow.greet", { name: "ann" }, { yes: true })).job.output).toBe("ANN");
  });

  test("resumes a job whose bundled steps have since changed their defaults", async () => {
    const { box, jobCalled, go } = await releasedHome();
    go();
    writeFileSync(join(box.root, "notes.txt"), "nothing to replace");
    writeFileSync(join(box.root, "rows.csv"), "a,b\n1,2\n");
    const { data } = await box.cli("jobs", "resume", jobCalled("bundled").id);
    expect(data.job).toMatchObject({ status: "succeeded", output: "nothing to replace" });
    expect(JSON.parse(readFileSync(join(box.root, "rows.json"), "utf8"))).toEqual([{ a: 1, b: 2 }]);
  });

  test("has a stale plan once the user replaces a bundled capability that it uses", async () => {
    const { box, behest, jobCalled } = await releasedHome();
    box.writeHome("capabilities/mine.yaml", { namespace: "fs", capabilities: { read: { exec: { argv: ["true"] } } } });
    expect((await behest.plans.show(jobCalled("bundled").plan_id)).stale).toEqual(["fs.read"]);
  });

  test("replays a stored plan with the meaning that it had", async () => {
    const { behest, jobCalled, marks } = await releasedHome();
    const { job } = await behest.execute(jobCalled("nested").plan_id, { yes: true });
    expect(statusesOf(job)).toEqual({ each: "succeeded", never: "skipped", last: "succeeded" });
    expect(marks().sort()).toEqual(["a", "b", "last"]);
  });
});

function withDatabase(box, work) {
  const sqlite = new Sqlite(join(box.home, "behest.db"));
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}

const tablesOf = (box) =>
  withDatabase(box, (sqlite) => sqlite.prepare("SELECT name, sql FROM sqlite_master ORDER BY name").all());

test.each(MIGRATIONS.map(({ name }, index) => [name, index]))(
  "a database that stops before the migration %s ends up like a new one",
  async (_, applied) => {
    const [old, fresh] = [sandbox(), sandbox()];
    mkdirSync(old.home);
    withDatabase(old, (sqlite) => {
      sqlite.exec("CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)");
      for (const { name, sql } of MIGRATIONS.slice(0, applied)) {
        sqlite.exec(sql).prepare("INSERT INTO migrations VALUES (?, '')").run(name);
      }
      sqlite.pragma(`user_version = ${applied}`);
    });
    await Promise.all([old.open(), fresh.open()]);
    expect(tablesOf(old)).toEqual(tablesOf(fresh));
  },
);

test("a database from a newer behest is refused, and left as it is", async () => {
  const box = sandbox();
  await box.cli("list");
  withDatabase(box, (sqlite) => {
    sqlite.exec("INSERT INTO migrations VALUES ('from the future', '')");
    sqlite.pragma(`user_version = ${MIGRATIONS.length + 1}`);
  });
  const before = readFileSync(join(box.home, "behest.db"));
  const { exitCode, error } = await box.cli("jobs", "list");
  expect([exitCode, error.message]).toEqual([78, expect.stringContaining("was written by a newer behest")]);
  expect(readFileSync(join(box.home, "behest.db")).equals(before)).toBe(true);
});
