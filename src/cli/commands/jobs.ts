import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import type { JobFilter } from "../../api/job-access.ts";
import type { PruneOptions, ResumeOptions } from "../../api/jobs.ts";
import { BehestError } from "../../errors.ts";
import { toJson, toText } from "../../expression/value.ts";
import type { Job } from "../../plan/job.ts";
import { action, type View } from "../action.ts";
import { collect, integer } from "../inputs.ts";
import { interruptibly, runJob } from "../running.ts";
import { color, oneLine, plural, safe } from "../views/text.ts";
import type { Define } from "./index.ts";

const views = () => import("../views/job.ts");
const showResult: View<{ job: Job }> = async (data, cli) => (await import("../views/result.ts")).showResult(data, cli);

const JOB = ["<job>", "a job's id, the start of one, or `last`"] as const;
const EVENTS = ["--events", "stream the job's events to stdout as JSON lines"] as const;

const filtered = (command: Command): Command =>
  command
    .option("--status <status>", "running, succeeded, failed, cancelled or interrupted")
    .option("--capability <id>", "those whose plan uses it; * stands for any text")
    .option("--plan <id>", "the runs of one plan")
    .option("--since <time>", "a span such as 2h, or a date")
    .option("--until <time>", "likewise")
    .option("--text <words>", "found in the title, the inputs, a command or an error");

/** A reader that leaves early, as `head` does, is no failure. */
async function stream(source: Readable): Promise<undefined> {
  await pipeline(source, process.stdout, { end: false }).catch((error) => {
    if (error.code !== "EPIPE") throw error;
  });
  return undefined;
}

function reading(command: Command): void {
  filtered(command.command("list").description("List jobs, newest first"))
    .option("--limit <n>", "at most this many (default: 20)", integer)
    .action(
      action(
        ({ behest }, filter: JobFilter) => behest.jobs.list(filter),
        async (jobs) => (await views()).showJobs(jobs),
      ),
    );

  command
    .command("show")
    .description("Show a job's steps, timeline and result")
    .argument(...JOB)
    .action(
      action(
        ({ behest }, id: string) => behest.jobs.show(id),
        async (data) => (await views()).showJob(data),
      ),
    );

  command
    .command("watch")
    .description("Follow a job until it ends; Ctrl-C leaves it running")
    .argument(...JOB)
    .option(...EVENTS)
    .action(
      action(
        (cli, id: string, { events }: { events?: boolean }) =>
          runJob(cli, { events, watching: true }, (observer) => cli.behest.jobs.watch(id, observer)),
        showResult,
      ),
    );

  command
    .command("logs")
    .description("Print a job's events, with what its steps printed")
    .argument(...JOB)
    .option("--step <path>", "only this step and those inside it")
    .action(
      action(
        ({ behest }, id: string, options: { step?: string }) => behest.jobs.logs(id, options),
        async (events) => (await import("../views/job-events.ts")).showEvents(events),
      ),
    );

  command
    .command("output")
    .description("Write a job's or a step's output to stdout as it is, however large")
    .argument(...JOB)
    .option("--step <path>", "this step's, not the job's")
    .action(
      action(async ({ behest }, id: string, options: { step?: string }) => {
        const { output, file } = await behest.jobs.output(id, options);
        if (!file) return stream(Readable.from([`${process.stdout.isTTY ? safe(toText(output)) : toText(output)}\n`]));
        if (!process.stdout.isTTY) return stream(createReadStream(file));
        throw new BehestError("invalid_argument", "That output is large or binary.", {
          suggestion: "Send it to a file or a pipe.",
        });
      }),
    );
}

function controlling(command: Command): void {
  command
    .command("resume")
    .description("Continue a failed, cancelled or interrupted job")
    .argument(...JOB)
    .option("--retry <step>", "run an unknown step again; repeat for more", collect)
    .option("--skip <step>", "go on without an unknown or failed step; repeat for more", collect)
    .option("--concurrency <n>", "how many steps run at once", integer)
    .option("-y, --yes", "accepted as for `execute`; it never settles an unknown step")
    .option(...EVENTS)
    .action(
      action(
        (cli, id: string, flags: ResumeOptions & { events?: boolean }) =>
          runJob(cli, flags, (observer) => cli.behest.jobs.resume(id, { ...flags, ...observer })),
        showResult,
      ),
    );

  command
    .command("cancel")
    .description("Stop a running job, wherever it runs")
    .argument(...JOB)
    .action(
      action(
        ({ behest }, id: string) => behest.jobs.cancel(id),
        ({ job }) =>
          `Job ${job.id} ${job.status === "running" ? "was asked to stop, and has not yet" : `has ended: ${job.status}`}.`,
      ),
    );

  command
    .command("rollback")
    .description("Make a plan that undoes a job's finished steps; it runs nothing")
    .argument(...JOB)
    .action(
      action(
        ({ behest }, id: string) => behest.jobs.rollback(id),
        async (data) => {
          const left = data.remaining.map(({ step, reason }) => `Not undone: ${oneLine(step)}, as ${reason}.`);
          const next = color.dim(`To run it: behest execute ${data.plan.id}`);
          return [(await import("../views/plan.ts")).showPlan(data), ...left, next].join("\n");
        },
      ),
    );

  command.command("detached", { hidden: true }).action(
    action(async ({ behest }) => {
      const { runDetached } = await import("../../engine/detach.ts");
      await interruptibly((signal) => runDetached(behest.context.home, signal));
    }),
  );
}

function auditing(command: Command): void {
  filtered(command.command("stats").description("Count jobs, calls, failures, times and tokens")).action(
    action(({ behest }, filter: JobFilter) => behest.jobs.stats(filter)),
  );

  filtered(command.command("export").description("Write jobs to stdout, newest first"))
    .option("--format <format>", "jsonl (the default), a whole job a line; or csv, a row for each attempt")
    .action(
      action(async ({ behest }, filter: JobFilter) => {
        const { format = "jsonl" } = command.optsWithGlobals();
        if (format !== "jsonl" && format !== "csv") {
          throw new BehestError("invalid_argument", `Jobs cannot be exported as ${format}.`, {
            suggestion: "Use jsonl or csv.",
          });
        }
        const jobs = await behest.jobs.export(filter);
        return stream(
          format === "csv"
            ? Readable.from((await import("../views/job-csv.ts")).csvLines(jobs))
            : Readable.from(jobs).map((job) => `${toJson(job)}\n`),
        );
      }),
    );

  command
    .command("verify")
    .description("Check that no event of a job was changed or removed")
    .argument("[job]", "by default, every job")
    .action(
      action(
        ({ behest }, id?: string) => behest.jobs.verify(id),
        ({ verified, head }) => `Verified ${plural(verified, "job")}.${head ? ` Its chain ends in ${head}` : ""}`,
      ),
    );

  command
    .command("prune")
    .description("Delete old jobs, and the output files that only they used")
    .option("--older-than <time>", "a span such as 30d, or a date")
    .option("--keep <n>", "keep the newest n, whatever their age", (text) => (text === "0" ? 0 : integer(text)))
    .option("--dry-run", "only count them")
    .action(
      action(
        ({ behest }, options: PruneOptions) => behest.jobs.prune(options),
        ({ pruned, freed_bytes, dry_run }) =>
          dry_run
            ? `Would delete ${plural(pruned, "job")}.`
            : `Deleted ${plural(pruned, "job")}, and ${plural(freed_bytes, "byte")} of output files.`,
      ),
    );
}

export const jobs: Define = (command) => {
  reading(command);
  controlling(command);
  auditing(command);
};
