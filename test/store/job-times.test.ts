import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { callsOf, jobStatistics } from "../../src/engine/audit.ts";
import { JobClock } from "../../src/engine/job-clock.ts";
import { Database } from "../../src/store/database.ts";
import { appendEvents, claimJob, insertJob, readJobRow } from "../../src/store/jobs.ts";
import { MIGRATIONS } from "../../src/store/migrations/index.ts";
import { lab, step } from "../support/lab.ts";
import { sandbox } from "../support/sandbox.ts";

const at = (seconds) => new Date(Date.UTC(2026, 0, 1) + seconds * 1000).toISOString();
const DIED = "The process that ran the job died.";
const FORCED = "The job was stopped by force.";

const started = (time, step) => ({
  type: "step.started",
  at: at(time),
  step,
  use: `lab.${step}`,
  action: step,
  args: {},
});
const finished = (time, step, status, message?) => ({
  type: "step.finished",
  at: at(time),
  step,
  status,
  error: message && { message },
});
const ended = (time, status, message?) => ({
  type: "job.finished",
  at: at(time),
  status,
  error: message && { message },
});

/** The batches of a job that was killed, forced to stop, failed with a write in doubt, and at last succeeded. */
const BATCHES = [
  [{ type: "job.started", at: at(0), inputs: {} }, started(1, "read"), started(1.5, "write")],
  [{ type: "step.log", at: at(2.25), step: "write", stream: "stdout", text: "working" }],
  [
    finished(100, "write", "unknown", `${DIED} It may have taken effect.`),
    finished(100, "read", "cancelled", DIED),
    ended(100, "interrupted", DIED),
  ],
  [
    { type: "job.resumed", at: at(200) },
    started(201, "read"),
    started(201, "quick"),
    finished(202, "quick", "cancelled", "Stopped."),
  ],
  [finished(300, "read", "cancelled", FORCED), ended(300, "cancelled", FORCED)],
  [{ type: "job.resumed", at: at(400) }, started(400, "write"), finished(403, "write", "unknown", "Timed out.")],
  [started(403, "flaky"), finished(404, "flaky", "failed", "No."), ended(404, "failed", "Timed out.")],
  [{ type: "job.resumed", at: at(500) }, finished(500, "write", "skipped"), ended(501, "succeeded")],
];

function openDatabase() {
  const box = sandbox();
  mkdirSync(box.home);
  return new Database(join(box.home, "behest.db"));
}

function store(db, batches) {
  const summary = { id: "job", plan_id: "plan", status: "running", title: "", actor: {}, cwd: "/", engine: "local" };
  if (!readJobRow(db, "job")) insertJob(db, { ...summary, started_at: at(0) }, [], null);
  for (const batch of batches) {
    const row = readJobRow(db, "job");
    if (batch[0].type === "job.resumed") claimJob(db, row, null);
    appendEvents(
      db,
      row,
      batch.map((event, index) => ({ ...event, job_id: "job", seq: row.events + index + 1 })),
    );
  }
}

/** Puts the same events in the tables of the first release, with the figures that it drew from them, and migrates. */
function asMigrated(source) {
  const file = `${source.file}-released`;
  const sqlite = new Sqlite(file);
  sqlite.exec("CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)");
  for (const { name, sql } of MIGRATIONS.slice(0, 7)) {
    sqlite.exec(sql).prepare("INSERT INTO migrations VALUES (?, '')").run(name);
  }
  sqlite.prepare("ATTACH ? AS source").run(source.file);
  sqlite.exec(`
    INSERT INTO jobs SELECT seq, id, plan_id, status, title, actor, cwd, engine, started_at,
      iif(status = 'running', NULL, 999999), owner, remote, cancelling, events, head FROM source.jobs;
    INSERT INTO job_events SELECT * FROM source.job_events;
    INSERT INTO job_calls SELECT job, step, seq, capability, started_ms,
      iif(failed IS NULL, NULL, ifnull(duration_ms, 999999)), failed + unknown FROM source.job_calls;`);
  sqlite.close();
  source.close();
  return new Database(file);
}

describe.each([
  ["never", undefined],
  ["in the middle of a run", 2],
  ["between two runs", 5],
  ["after the job has ended", BATCHES.length],
])("in a home that is migrated %s", (_, cut) => {
  test("a job's time is its working time, a killed call's is not known, and a write in doubt is not failed", () => {
    let db = openDatabase();
    store(db, BATCHES.slice(0, cut));
    if (cut) {
      db = asMigrated(db);
      store(db, BATCHES.slice(cut));
    }
    const row = readJobRow(db, "job");
    expect(row.duration_ms).toBe(2250 + 2000 + 4000 + 1000);
    expect(jobStatistics(db, {}).capabilities).toEqual([
      { id: "lab.read", calls: 2, failed: 0, unknown: 0, median_ms: null, p95_ms: null },
      { id: "lab.write", calls: 2, failed: 0, unknown: 2, median_ms: 3000, p95_ms: 3000 },
      { id: "lab.flaky", calls: 1, failed: 1, unknown: 0, median_ms: 1000, p95_ms: 1000 },
      { id: "lab.quick", calls: 1, failed: 0, unknown: 0, median_ms: 1000, p95_ms: 1000 },
    ]);
    const durations = [...callsOf(db, row)].map(({ duration_ms }) => duration_ms);
    expect(durations).toEqual([undefined, undefined, 1000, undefined, 3000, 1000]);
    db.close();
  });
});

test.each([
  ["a field, whatever the words", "Gone.", "Other words.", { noticed_later: true }],
  ["the words, in an older log", FORCED, FORCED, {}],
])("a forced stop is known by %s", (_, ofJob, ofStep, mark) => {
  const before = [{ type: "job.started", at: at(0), inputs: {} }, started(2, "read")];
  const stepEnd = { ...finished(100, "read", "cancelled", ofStep), ...mark };
  const jobEnd = { ...ended(100, "cancelled", ofJob), ...mark };
  const clock = new JobClock();
  for (const event of [...before, stepEnd]) clock.note(event);
  expect(clock.stop(jobEnd)).toEqual({ workedMs: 2000, untimed: ["read"] });

  const db = openDatabase();
  store(db, [before, [stepEnd, jobEnd]]);
  expect(readJobRow(db, "job").duration_ms).toBe(2000);
  db.close();
});

test("`jobs list`, `jobs stats` and `jobs show` agree on a job that was killed and resumed", async () => {
  const box = lab();
  box.write("plan.yaml", { steps: [step("a", "hold_write"), step("b", "mark", { needs: ["a"] })] });
  const runner = box.start(["execute", "plan.yaml", "--yes"]);
  await box.holding("a");
  runner.kill("SIGKILL");
  await runner;
  const behest = await box.open();
  async function expectAgreement() {
    const [{ id, duration_ms }] = await behest.jobs.list();
    expect((await behest.jobs.show(id)).job.duration_ms).toBe(duration_ms);
    expect((await behest.jobs.stats()).median_ms).toBe(duration_ms);
    return id;
  }
  await behest.jobs.resume(await expectAgreement(), { retry: ["a"], onEvent: box.go });
  await expectAgreement();
  expect((await behest.jobs.stats()).capabilities[0]).toMatchObject({
    id: "lab.hold_write",
    calls: 2,
    failed: 0,
    unknown: 1,
  });
});
