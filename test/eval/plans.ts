import { mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { toJson } from "../../src/core/value.ts";
import { open } from "../../src/index.ts";
import { chooseModel, inParallel, openLog, RUN_OPTIONS } from "./model-runs.ts";
import { compare, report } from "./plans-score.ts";
import { outcomeOf, SYSTEMS } from "./plans-systems.ts";
import { createRepository, TASKS } from "./plans-tasks.ts";
import { findSets, inputName, openSet, readSet } from "./sets.ts";

const OPTIONS = { ...RUN_OPTIONS, sample: { type: "string", default: "20" } } as const;

/** Drafted plans really run, so they stay in their scratch folder and off the network. */
const confinedTo = (folder) => ({
  paths: [folder],
  hosts: [],
  rules: [
    { match: "git.push", action: "deny" },
    ...["fs.*", "text.*", "data.*", "git.*", "workflow.*", "sys.date"].map((match) => ({ match, action: "allow" })),
    { match: "*", action: "deny" },
  ],
});

async function onBenchmark(system, { behest, ids }, query) {
  const outcome = await system(behest, query.query).catch(outcomeOf);
  const lookup = behest.context.catalog.get;
  const { matches, ...counts } = compare(outcome.definition?.steps ?? [], query, { ids, inputName, lookup });
  return { ...outcome, ...counts, correct: outcome.valid && matches };
}

async function onTask(system, model, { id, query, passes }) {
  // All systems see one folder name, and so one prompt.
  const root = join(realpathSync(tmpdir()), `behest-${process.pid}-${id}`);
  const [home, cwd] = [join(root, "home"), join(root, "shop")];
  for (const folder of [root, home, cwd]) mkdirSync(folder);
  writeFileSync(join(home, "config.yaml"), toJson({ model, policy: confinedTo(cwd) }));
  const repository = createRepository(cwd);
  const behest = await open({ home, cwd });
  try {
    const outcome = await system(behest, query).catch(outcomeOf);
    const { job } = outcome.valid ? await behest.execute(outcome.definition, { yes: true }).catch(() => ({})) : {};
    return {
      ...outcome,
      correct: job?.status === "succeeded" && passes({ ...repository, output: toJson(job.output) }),
    };
  } finally {
    await behest.close();
    rmSync(root, { recursive: true });
  }
}

/**
 * Runs each system on the first requests of each planning set, and on the bundled tasks. The sets take
 * turns, so a run that stops early is still a fair sample, and with `--log` it goes on from where it stopped.
 */
export async function evaluatePlans(folder, argv) {
  const { values: flags } = parseArgs({ args: argv, options: OPTIONS });
  const log = openLog(flags.log);
  if (!flags.report) await run(folder, flags, log);
  console.log(report(log.results));
}

async function run(folder, flags, log) {
  const { name: model, config } = await chooseModel(flags);
  const sets = [{ name: "bundled", queries: TASKS, judge: (system, task) => onTask(system, config, task) }];
  for (const set of findSets(folder).filter((set) => readSet(set).queries.some(({ plan, path }) => plan ?? path))) {
    const opened = await openSet(set, { config: { model: config }, env: process.env });
    sets.push({ ...set, ...opened, judge: (system, query) => onBenchmark(system, opened, query) });
  }
  const turns = Array.from({ length: Number(flags.sample) }, (_, at) =>
    sets.map((set) => ({ set, query: set.queries[Number(flags.skip) + at] })),
  ).flat();
  const left = turns.filter(
    ({ set, query }) => query && !log.results.some((done) => done.set === set.name && done.id === query.id),
  );

  const evaluate = async ({ set, query }) => {
    const result = { model, set: set.name, id: query.id, request: query.query };
    for (const [name, system] of Object.entries(SYSTEMS)) {
      result[name] = await set.judge((behest, request) => system(behest, request, result), query);
    }
    log.add(result);
    console.error(`${set.name} ${query.id}: behest ${result.behest.correct}, baseline ${result.baseline.correct}`);
  };
  try {
    await inParallel(left, flags, evaluate);
  } finally {
    for (const set of sets) await set.close?.();
  }
}
