import { join } from "node:path";
import { execaNode } from "execa";
import { built, inScratch, median, report } from "./measure.ts";

const CLI = join(import.meta.dirname, "../../dist/cli.cjs");

/** Whole commands, on a log that is filled with real jobs. */
async function measure(home) {
  const behest = await built().open({ home });
  const { plan } = await behest.plan({ steps: [{ id: "count", use: "text.count", with: { text: "one line" } }] });
  const { job } = await behest.execute(plan.id);
  const time = (...args) => median(() => execaNode(CLI, args, { env: { BEHEST_HOME: home }, nodeOptions: [] }), 21);
  const rows = [];
  let stored = 1;
  for (const jobs of [100, 100_000]) {
    for (; stored < jobs; stored++) await behest.execute(plan.id);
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
