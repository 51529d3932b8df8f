import { execaNode } from "execa";
import { multiplyJob } from "./commands/homes.ts";
import { built, CLI, inScratch, median, report } from "./measure.ts";

/** Times whole commands. */
async function measure(home) {
  const behest = await built().open({ home });
  const { plan } = await behest.plan({ steps: [{ id: "count", use: "text.count", with: { text: "one line" } }] });
  const { job } = await behest.execute(plan.id);
  const time = (...args) => median(() => execaNode(CLI, args, { env: { BEHEST_HOME: home }, nodeOptions: [] }), 21);
  const rows = [];
  let stored = 1;
  for (const jobs of [100, 100_000]) {
    multiplyJob(behest.context.home.db, job.id, jobs - stored);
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
