import { Option } from "commander";
import { action } from "../action.ts";
import { withApproval } from "../confirm.ts";
import { inputOption, inputsFor, integer } from "../inputs.ts";
import { runJob } from "../running.ts";
import type { Define } from "./index.ts";

interface Flags {
  input?: string[];
  yes?: boolean;
  concurrency?: number;
  events?: boolean;
  detach?: boolean;
  engine?: string;
}

export const execute: Define = (command) => {
  command
    .argument("<plan>", "a stored plan's id, `last`, or a plan file")
    .addOption(inputOption)
    .option("-y, --yes", "approve the plan")
    .option("--concurrency <n>", "how many steps run at once", integer)
    .option("--events", "stream the job's events to stdout as JSON lines")
    .addOption(new Option("--detach", "run it in the background, and print the job's id").conflicts("events"))
    .option("--engine <name>", "where it runs: local or temporal")
    .action(
      action(
        async (cli, source: string, { input, yes, events, ...flags }: Flags) => {
          const inputs = await inputsFor(cli, source, input);
          // A file becomes a stored plan once, so that what runs after a prompt is what the prompt showed.
          const plan = await cli.behest.executor.resolve(source, inputs);
          const cwd = command.optsWithGlobals().cwd && cli.behest.context.cwd;
          return withApproval(cli, yes, (yes) =>
            runJob(cli, { events }, (observer) =>
              cli.behest.execute(plan, { ...flags, ...observer, inputs, yes, cwd }),
            ),
          );
        },
        async (data, cli) => (await import("../views/result.ts")).showResult(data, cli),
      ),
    );
};
