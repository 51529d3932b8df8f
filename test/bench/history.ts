import { join } from "node:path";
import { execaNode } from "execa";
import { newId } from "../../src/store/ids.ts";
import { appendEvents, insertJob, readEvents, readJobRow, summaryOf } from "../../src/store/jobs.ts";
import { built, inScratch, median, report } from "./measure.ts";

const CLI = join(import.meta.dirname, "../../dist/cli.cjs");

/** Stores a real job over again under new ids, which is much quicker than running it so often. */
function multiply(db, id, times) {
  const row = readJobRow(db, id);
  const events = readEvents(db, row);
  db.transaction(() => {
    for (let copy = 0; copy < times; copy++) {
      const job_id = newId();
      const added = insertJob(db, { ...summaryOf(row), id: job_id }, ["text.count"], null);
      appendEvents(
        db,
        added,
        events.map((event) => ({ ...event, job_id })),
      );
    }
  });
}

/** Times whole commands. */
async function measure(home) {
  const behest = await built().open({ home });
  const { plan } = await behest.plan({ steps: [{ id: "count", use: "text.count", with: { text: "one line" } }] });
  const { job } = await behest.execute(plan.id);
  const time = (...args) => median(() => execaNode(CLI, args, { env: { BEHEST_HOME: home }, nodeOptions: [] }), 21);
  const rows = [];
  let stored = 1;
  for (const jobs of [100, 100_000]) {
    multiply(behest.context.home.db, job.id, jobs - stored);
    stored = jobs;
    rows.push({
      jobs: jobs.toLocaleString("en"),
      "jobs list": await time("jobs", "list"),
      "jobs show": await time("jobs", "show", job.id),
    });
  }
  const ratio = (command) => rows[1][command] / rows[0][command];
  return [...rows, { jobs: "ratio", "jobs list": ratio("jobs list"), "jobs show": ratio("jobs show") }];
}

export async function run() {
  report(await inScratch(measure));
}
