import type { Asked, AskOptions } from "../../api/planner.ts";
import { BehestError } from "../../errors.ts";
import type { Job } from "../../plan/job.ts";
import { action, type Cli } from "../action.ts";
import { integer } from "../inputs.ts";
import { interruptibly, runJob } from "../running.ts";
import type { Define } from "./index.ts";

interface Flags extends Omit<AskOptions, "stdin"> {
  stdin?: boolean;
  printPrompt?: boolean;
  events?: boolean;
}

const conversation = () => import("../review.ts");

async function run(cli: Cli, asked: Asked, flags: Flags): Promise<Asked & { job: Job }> {
  const { concurrency, yes } = flags;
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

async function handle(cli: Cli, words: string[], flags: Flags) {
  const { yes, printPrompt, events, ...rest } = flags;
  const options = { ...rest, stdin: flags.stdin ? await (await import("../piped.ts")).readPiped() : undefined };
  const request = words.join(" ");
  if (printPrompt) return cli.behest.planner.prompt(request, options);
  if (!cli.human) {
    const asked = await interruptibly((signal) => cli.behest.ask(request, { ...options, signal }));
    return yes ? run(cli, asked, flags) : asked;
  }
  const { draft, review, showAsked } = await conversation();
  const asked = await draft(cli, request, options);
  if (!yes && !cli.interactive) return asked;
  process.stderr.write(`${showAsked(asked)}\n\n`);
  return run(cli, yes ? asked : await review(cli, asked, options), flags);
}

async function view(data: Awaited<ReturnType<typeof handle>>, cli: Cli): Promise<string> {
  if ("messages" in data) return (await import("../views/explain.ts")).showPrompt(data);
  if (data.job) return (await import("../views/result.ts")).showResult({ job: data.job }, cli);
  return (await conversation()).showAsked(data, { withNextStep: true });
}

export const ask: Define = (command) =>
  command
    .argument("[request...]", "what you want, in plain words")
    .option(
      "-y, --yes",
      "run the plan unseen, unless it is destructive, of unknown effect, sends data elsewhere or guesses at a change",
    )
    .option("--fresh", "draft anew, though this has been asked before")
    .option("--revise <plan>", "change that plan as the request says")
    .option("--fix <job>", "draft a follow-up to a job that failed")
    .option("--stdin", "give the plan what is piped in; a model sees only its shape")
    .option("--explain", "show the candidates, prompt, repairs, tokens and time")
    .option("--print-prompt", "print what a model would be sent, and send nothing")
    .option("--concurrency <n>", "how many steps run at once", integer)
    .option("--events", "stream the job's events to stdout as JSON lines")
    .action(action(handle, view));
