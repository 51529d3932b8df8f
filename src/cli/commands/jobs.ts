import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { BehestError } from "../../core/errors.ts";
import { plural, safeText } from "../../core/text.ts";
import { toJson, toText } from "../../core/value.ts";
import type { PruneResult } from "../../engine/prune.ts";
import { homePath } from "../../home/location.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { Job } from "../../plan/job.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { declareInputs, plainCommand } from "../operation-command.ts";
import { present } from "../output.ts";
import { runAndAsk } from "../run-and-ask.ts";
import { concludeJob, eventsOption, followJob, interruptibly, type RunFlags, resultView, runJob } from "../run-job.ts";
import { color } from "../views/text.ts";

const { jobs: operations } = OPERATIONS;
const views = () => import("../views/job.ts");

const subcommand = (parent: Command, name: keyof typeof operations): Command =>
  parent.command(name).description(operations[name].summary);

/** A reader that leaves early, as `head` does, is no failure. */
async function toStdout(source: Readable): Promise<undefined> {
  await pipeline(source, process.stdout, { end: false }).catch((error) => {
    if (error.code !== "EPIPE") throw error;
  });
  return undefined;
}

function defineWatch(command: Command): void {
  const readInput = declareInputs(command, operations.watch);
  const watch = (cli: Cli) =>
    runJob(cli, { ...command.opts(), watching: true }, (observer) => cli.behest.jobs.watch(readInput().id, observer));
  command.addOption(eventsOption()).action(action(watch, resultView));
}

function defineOutput(command: Command): void {
  const readInput = declareInputs(command, operations.output);
  async function write({ behest }: Cli) {
    const { output, file } = await operations.output.run(behest.context, readInput());
    const { isTTY } = process.stdout;
    if (!file) return toStdout(Readable.from([`${isTTY ? safeText(toText(output)) : toText(output)}\n`]));
    if (!isTTY) return toStdout(createReadStream(file));
    throw new BehestError("invalid_argument", "That output is large or binary.", {
      suggestion: "Send it to a file or a pipe.",
    });
  }
  command.action(action(write));
}

function defineResume(command: Command): void {
  const readInput = declareInputs(command, operations.resume);
  async function resume(cli: Cli) {
    const flags = command.opts<RunFlags & { yes?: boolean }>();
    const job = await followJob(cli, flags, (observer) =>
      operations.resume.run(cli.behest.context, { ...readInput(), ...observer }),
    );
    const canAsk = cli.interactive && !flags.yes && !flags.events;
    if (job.status === "waiting" && canAsk) return (await import("../review.ts")).seeThrough(cli, job);
    return concludeJob(cli, job);
  }
  command
    .option("-y, --yes", "accepted as for `execute`; it never settles an unknown step or approves a preview")
    .addOption(eventsOption())
    .action(action(resume, resultView));
}

function defineApprove(command: Command): void {
  const readInput = declareInputs(command, operations.approve);
  const approve = (cli: Cli) =>
    runAndAsk(cli, command.opts(), (observer) =>
      operations.approve.run(cli.behest.context, { ...readInput(), ...observer }),
    );
  command.addOption(eventsOption()).action(action(approve, resultView));
}

/** The job fails, as was asked, so that is no failure of the command. */
function defineReject(command: Command): void {
  const readInput = declareInputs(command, operations.reject);
  async function reject(cli: Cli) {
    const start = (observer: object) => operations.reject.run(cli.behest.context, { ...readInput(), ...observer });
    return { job: await followJob(cli, {}, start) };
  }
  command.action(action(reject, showStopped));
}

function showStopped({ job: { id, status, error } }: { job: Job }): string {
  if (status === "running") return `Job ${id} was asked to stop, and has not yet.`;
  if (status === "waiting") return `Job ${id} has stopped, but a handler of it waits: see \`behest jobs show ${id}\`.`;
  return `Job ${id} has ended: ${status}.${error ? `\n${color.dim(safeText(error.message))}` : ""}`;
}

function defineShow(command: Command): void {
  const readInput = declareInputs(command, operations.show);
  const show = ({ behest }: Cli) => operations.show.run(behest.context, readInput());
  async function view({ job }: { job: Job }, cli: Cli): Promise<string> {
    const record = (await views()).showJob({ job });
    if (job.status !== "waiting") return record;
    const { all } = command.opts<{ all?: boolean }>();
    const { showWaiting } = await import("../views/preview.ts");
    const text = `${record}\n\n${showWaiting(job, { lookup: cli.behest.context.catalog.get, all })}`;
    if (!all || !cli.interactive || !process.stdout.isTTY) return text;
    const { page } = await import("../pager.ts");
    await interruptibly((signal) => page(text, process.stdout, signal));
    return "";
  }
  command
    .option("--all", "fold nothing in a waiting job's preview, and page it at a terminal")
    .action(action(show, view));
}

function defineExport(command: Command): void {
  const readInput = declareInputs(command, operations.export);
  async function write({ behest }: Cli) {
    const { format = "jsonl" } = command.optsWithGlobals();
    if (format !== "jsonl" && format !== "csv") {
      throw new BehestError("invalid_argument", `Jobs cannot be exported as ${format}.`, {
        suggestion: "Use jsonl or csv.",
      });
    }
    const jobs = await behest.jobs.export(readInput());
    if (format === "jsonl") return toStdout(Readable.from(jobs).map((job) => `${toJson(job)}\n`));
    const { csvLines } = await import("../views/job-csv.ts");
    return toStdout(Readable.from(csvLines(jobs)));
  }
  command
    .option("--format <format>", "jsonl (the default), a whole job a line; or csv, a row for each attempt")
    .action(action(write));
}

function showPruned({ pruned, pruned_plans, kept_plans, freed_bytes, freed_database_bytes, dry_run }: PruneResult) {
  const taken = `${plural(pruned, "job")}${pruned_plans > 0 ? ` and ${plural(pruned_plans, "plan")}` : ""}`;
  const freed = plural(freed_bytes + freed_database_bytes, "byte");
  const summary = dry_run ? `Would erase ${taken}.` : `Erased ${taken}, and gave back ${freed}.`;
  if (kept_plans === 0) return summary;
  return `${summary}\nThis leaves ${plural(kept_plans, "stored plan")}, with requests and input values. Add --plans to erase those too.`;
}

/** Unlike the other commands it does not open the home, because that can fail on a full disk. */
function definePrune(command: Command): void {
  const readInput = declareInputs(command, operations.prune);
  async function prune() {
    const { pruneHome } = await import("../../engine/prune.ts");
    return pruneHome(homePath(process.env), readInput());
  }
  command.action(() => present(command, showPruned, prune));
}

/** The process that `execute --detach` starts. */
async function runAsDetached({ behest }: Cli): Promise<void> {
  const { runDetached } = await import("../../operations/run-detached.ts");
  await interruptibly((signal) => runDetached(behest.context, signal));
}

export const jobs: DefineCommand = (command) => {
  plainCommand(command.command("list"), operations.list, { view: async (jobs) => (await views()).showJobs(jobs) });
  defineShow(subcommand(command, "show"));
  defineWatch(subcommand(command, "watch"));
  plainCommand(command.command("logs"), operations.logs, {
    view: async (events) => (await import("../views/job-events.ts")).showEvents(events),
  });
  defineOutput(subcommand(command, "output"));
  defineApprove(subcommand(command, "approve"));
  defineReject(subcommand(command, "reject"));
  defineResume(subcommand(command, "resume"));
  plainCommand(command.command("cancel"), operations.cancel, { view: showStopped });
  plainCommand(command.command("rollback"), operations.rollback, {
    async view(reverse, { behest }) {
      const { showUndo } = await import("../views/undo.ts");
      const { text } = showUndo(reverse, { lookup: behest.context.catalog.get, all: true });
      return `${text}\n\n${color.dim(`To run it: behest execute ${reverse.plan.id}`)}`;
    },
  });
  plainCommand(command.command("diff"), operations.diff, {
    view: async (diff) => (await import("../views/jobs-diff.ts")).showJobsDiff(diff),
  });
  plainCommand(command.command("stats"), operations.stats);
  defineExport(subcommand(command, "export"));
  plainCommand(command.command("verify"), operations.verify, {
    view: ({ verified, head }) => `Verified ${plural(verified, "job")}.${head ? ` Its chain ends in ${head}` : ""}`,
  });
  definePrune(subcommand(command, "prune"));
  command.command("detached", { hidden: true }).action(action(runAsDetached));
};
