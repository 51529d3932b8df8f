import { BehestError } from "../../core/errors.ts";
import type { AskInput, AskResult } from "../../operations/handlers/planner.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { Job } from "../../plan/job.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { declareInputs } from "../operation-command.ts";
import { runAndAsk } from "../run-and-ask.ts";
import { eventsOption, interruptibly } from "../run-job.ts";
import { say } from "../views/text.ts";

/** The flags that only the command line has. */
interface AskFlags {
  stdin?: boolean;
  printPrompt?: boolean;
  events?: boolean;
}

const conversation = () => import("../conversation.ts");

/** Runs a plan as far as the flags allow, with no review. */
async function run(
  cli: Cli,
  asked: AskResult,
  { concurrency, preview }: AskInput,
  flags: AskFlags,
): Promise<AskResult & { job: Job }> {
  try {
    const { job } = await runAndAsk(cli, flags, (observer) =>
      cli.behest.planner.runUnseen(asked, { ...observer, concurrency, preview }),
    );
    return { ...asked, job };
  } catch (error) {
    if (!(error instanceof BehestError)) throw error;
    throw new BehestError(error.type, error.message, { ...error.info, data: { ...asked, ...(error.data as object) } });
  }
}

async function handle(cli: Cli, input: AskInput, flags: AskFlags) {
  const { request, yes, preview, ...rest } = input;
  const skipsReview = yes || preview;
  const options = { ...rest, stdin: flags.stdin ? await (await import("../piped.ts")).readPiped() : undefined };
  if (flags.printPrompt) return cli.behest.planner.prompt(request, options);
  if (!cli.human) {
    const asked = await interruptibly((signal) => cli.behest.ask(request, { ...options, signal }));
    return skipsReview ? run(cli, asked, input, flags) : asked;
  }
  const { converse, draft, showAsked } = await conversation();
  const asked = await draft(cli, request, options);
  if (!skipsReview && !cli.interactive) return asked;
  say(showAsked(asked));
  return skipsReview ? run(cli, asked, input, flags) : converse(cli, asked, options);
}

async function view(data: Awaited<ReturnType<typeof handle>>, cli: Cli): Promise<string> {
  if ("messages" in data) return (await import("../views/explain.ts")).showPrompt(data);
  if (data.scheduled) return (await import("../views/schedules.ts")).showAdded({ schedule: data.scheduled });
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
