import { BehestError } from "../../core/errors.ts";
import type { AskInput, AskResult } from "../../operations/handlers/planner.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { Job } from "../../plan/job.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { declareInputs } from "../operation-command.ts";
import { eventsOption, interruptibly, runJob } from "../run-job.ts";

/** The flags that only the command line has. */
interface AskFlags {
  stdin?: boolean;
  printPrompt?: boolean;
  events?: boolean;
}

const conversation = () => import("../review.ts");

async function run(
  cli: Cli,
  asked: AskResult,
  { concurrency, yes }: AskInput,
  flags: AskFlags,
): Promise<AskResult & { job: Job }> {
  const { planner, execute } = cli.behest;
  try {
    const { job } = await runJob(cli, flags, (observer) =>
      yes
        ? planner.runUnseen(asked, { ...observer, concurrency })
        : execute(asked.plan.id, { ...observer, concurrency, yes: true }),
    );
    return { ...asked, job };
  } catch (error) {
    if (!(error instanceof BehestError)) throw error;
    throw new BehestError(error.type, error.message, { ...error.info, data: { ...asked, ...(error.data as object) } });
  }
}

async function handle(cli: Cli, input: AskInput, flags: AskFlags) {
  const { request, yes, ...rest } = input;
  const options = { ...rest, stdin: flags.stdin ? await (await import("../piped.ts")).readPiped() : undefined };
  if (flags.printPrompt) return cli.behest.planner.prompt(request, options);
  if (!cli.human) {
    const asked = await interruptibly((signal) => cli.behest.ask(request, { ...options, signal }));
    return yes ? run(cli, asked, input, flags) : asked;
  }
  const { draft, review, showAsked } = await conversation();
  const asked = await draft(cli, request, options);
  if (!yes && !cli.interactive) return asked;
  process.stderr.write(`${showAsked(asked)}\n\n`);
  return run(cli, yes ? asked : await review(cli, asked, options), input, flags);
}

async function view(data: Awaited<ReturnType<typeof handle>>, cli: Cli): Promise<string> {
  if ("messages" in data) return (await import("../views/explain.ts")).showPrompt(data);
  if (data.job) return (await import("../views/result.ts")).showResult({ job: data.job }, cli);
  return (await conversation()).showAsked(data, { withNextStep: true });
}

export const ask: DefineCommand = (command) => {
  const readInput = declareInputs(command, OPERATIONS.planner.ask);
  command
    .option("--stdin", "give the plan what is piped in; a model sees only its shape")
    .option("--print-prompt", "print what a model would be sent, and send nothing")
    .addOption(eventsOption())
    .action(action((cli) => handle(cli, readInput(), command.opts()), view));
};
