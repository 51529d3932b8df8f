// `behest undo`: makes a job's reverse plan, shows it, asks, and runs it.

import { BehestError } from "../../core/errors.ts";
import type { UndoPlan } from "../../operations/handlers/undo.ts";
import { OPERATIONS } from "../../operations/index.ts";
import { refuseDenied } from "../../policy/verdict.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { declareInputs } from "../operation-command.ts";
import { eventsOption, runJob } from "../run-job.ts";
import { say } from "../views/text.ts";
import { showUndo, showUndone } from "../views/undo.ts";

interface Flags {
  yes?: boolean;
  all?: boolean;
  partial?: boolean;
  events?: boolean;
}

/** Shows a person the reverse plan, and gives whether it is approved. At a terminal it asks, unless `yes` has answered. */
async function review(cli: Cli, reverse: UndoPlan, { yes = false, all: neverFolds }: Flags): Promise<boolean> {
  const show = (all: boolean) => showUndo(reverse, { lookup: cli.behest.context.catalog.get, all: all || neverFolds });
  if (yes || !cli.interactive) {
    if (cli.human) say(show(false).text);
    return yes;
  }
  const { askAboutChanges } = await import("../review.ts");
  if ((await askAboutChanges(show)) === "run") return true;
  throw new BehestError("cancelled", "Nothing was changed.");
}

async function takeBack(cli: Cli, reverse: UndoPlan, flags: Flags) {
  refuseDenied(reverse.plan, reverse.verdict);
  try {
    const yes = await review(cli, reverse, flags);
    const { job } = await runJob(cli, flags, (observer) => cli.behest.execute(reverse.plan.id, { ...observer, yes }));
    return { ...reverse, job };
  } catch (error) {
    if (!(error instanceof BehestError)) throw error;
    // By the time that someone approves it, another job may be the last one.
    const approval = `To approve it: behest undo ${reverse.undoes.id}${flags.partial ? " --partial" : ""} --yes`;
    const suggestion = error.type === "approval_required" ? approval : error.suggestion;
    throw new BehestError(error.type, error.message, {
      ...error.info,
      suggestion,
      data: { ...reverse, ...(error.data as object) },
    });
  }
}

export const undo: DefineCommand = (command) => {
  const readInput = declareInputs(command, OPERATIONS.undo.plan);
  const handle = async (cli: Cli) =>
    takeBack(cli, await OPERATIONS.undo.plan.run(cli.behest.context, readInput()), command.opts());
  command
    .option("-y, --yes", "run the reverse plan without a prompt")
    .option("--all", "fold nothing in the list of changes")
    .addOption(eventsOption())
    .action(action(handle, showUndone));
};
