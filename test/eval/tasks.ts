// Gives each task to each system in a scratch folder of its own, and judges the run by its output and the tree that it
// left. A task has a `request`, `plant(cwd)`, which makes its files, and `judge(run, { cwd, original })`.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { treeOf } from "./chores-judge.ts";
import { LOOKING_TASKS } from "./looking/index.ts";
import { chooseModel, inParallel, openLog, RUN_OPTIONS } from "./model-runs.ts";
import { readChores } from "./tasks-chores.ts";
import { report } from "./tasks-report.ts";
import { SYSTEMS } from "./tasks-systems.ts";

const OPTIONS = {
  ...RUN_OPTIONS,
  chores: { type: "boolean" },
  looking: { type: "boolean" },
  system: { type: "string" },
  look: { type: "string" },
  sample: { type: "string", default: "Infinity" },
  verbose: { type: "boolean" },
} as const;

const LOGGED_OUTPUT = 2000;
const NOT_RIGHT = { ran: "wrong", failed: "failed", asked: "declined", refused: "declined" };

/** `system` is a function of the request and the place. The outcome is right, wrong, failed or declined. */
export async function runTask(task, system, model?) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "behest-task-")));
  const [home, cwd] = [join(root, "home"), join(root, "work")];
  try {
    for (const folder of [home, cwd]) mkdirSync(folder);
    task.plant(cwd);
    const original = treeOf(cwd);
    const run = { output: "", ...(await system(task.request, { cwd, home, model })) };
    const { isRight, expected } = await task.judge(run, { cwd, original });
    const { labelledOutput, output, ...rest } = run;
    const outcome = isRight ? "right" : NOT_RIGHT[run.status];
    return { outcome, ...rest, output: (labelledOutput ?? output).slice(0, LOGGED_OUTPUT), expected };
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

function showProgress({ system, id, request, outcome, expected = [], ...run }, verbose) {
  const excerpt = (text = "") => text.replace(/\s+/g, " ").slice(0, 300);
  console.error(`${outcome}: ${request} (${system}, ${id})`);
  if (!verbose && (outcome === "right" || outcome === "declined")) return;
  for (const { did, output, error } of [run, ...expected]) {
    console.error(`    ${did ?? "no plan"}\n      ${excerpt(output || error)}`);
  }
}

/** The sets take turns, so a run that stops early is still a fair sample. */
function sampleOf(sets, flags) {
  const sampled = Object.entries(sets).flatMap(([set, tasks]) => {
    const chosen = tasks.slice(Number(flags.skip)).slice(0, Number(flags.sample));
    return chosen.map((task, turn) => ({ set, task, turn }));
  });
  return sampled.sort((a, b) => a.turn - b.turn);
}

async function run(folder, flags, log) {
  const systems = (flags.system ?? (flags.looking ? "behest,command" : "phrases")).split(",");
  if (!systems.every((name) => name in SYSTEMS)) {
    throw new Error(`--system takes some of ${Object.keys(SYSTEMS).join(", ")}, with commas between them.`);
  }
  if (flags.chores && !folder) throw new Error("--chores needs the FOLDER that holds requests.jsonl and tree.tar.gz.");
  const chosen = systems.some((name) => SYSTEMS[name].needsModel) ? await chooseModel(flags) : undefined;
  const sets = { chores: flags.chores ? readChores(folder) : [], looking: flags.looking ? LOOKING_TASKS : [] };
  const turns = sampleOf(sets, flags).flatMap((turn) => systems.map((system) => ({ ...turn, system })));
  const isLogged = ({ task, system }) => log.results.some((done) => done.id === task.id && done.system === system);

  await inParallel(
    turns.filter((turn) => !isLogged(turn)),
    flags,
    async ({ set, task, system }) => {
      const { needsModel, run } = SYSTEMS[system];
      const model = needsModel ? chosen : undefined;
      const settings = model && { ...model.config, look: flags.look };
      const { id, group, request } = task;
      const result = { model: model?.name, set, group, id, system, request, ...(await runTask(task, run, settings)) };
      log.add(result);
      showProgress(result, flags.verbose);
    },
  );
}

export async function evaluateTasks(args: string[]): Promise<void> {
  const { values: flags, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const log = openLog(flags.log);
  if (!flags.report) await run(positionals[0], flags, log);
  console.log(report(log.results));
}
