import { OPERATIONS } from "../../operations/index.ts";
import { readPlan } from "../../store/plans.ts";
import { action, type Cli, chosenFolder, type DefineCommand } from "../action.ts";
import { runWithApproval } from "../confirm.ts";
import { inputOption, inputsFor } from "../inputs.ts";
import { declareInputs } from "../operation-command.ts";
import { eventsOption, resultView } from "../run-job.ts";

/** A stored plan runs in its own folder. When that is not the user's, they are told so before anything runs. */
function nameOtherFolder({ behest: { context }, envelope, human }: Cli, planId: string): void {
  const folder = readPlan(context.home.db, planId).cwd;
  if (folder === context.cwd) return;
  const text = `This plan runs in ${folder}, where it was made. To run it here, add --cwd .`;
  context.home.notify(text);
  if (!human) envelope.notices = [text];
}

export const execute: DefineCommand = (command) => {
  const readInput = declareInputs(command, OPERATIONS.executor.execute);
  command.addOption(inputOption).addOption(eventsOption().conflicts("detach"));

  async function run(cli: Cli) {
    const { plan: source, ...options } = readInput();
    const { input: pairs, events } = command.opts<{ input?: string[]; events?: boolean }>();
    const inputs = await inputsFor(cli, source as string, pairs);
    // A file becomes a stored plan once, so that what runs after a prompt is what the prompt showed.
    const planId = await cli.behest.executor.resolve(source, inputs);
    const cwd = chosenFolder(cli, command);
    if (cwd === undefined) nameOtherFolder(cli, planId);
    const cannotPreview = options.detach || (options.engine ?? "local") !== "local";
    return runWithApproval(cli, { events, cannotPreview }, (chosen) =>
      cli.behest.execute(planId, { ...options, ...chosen, inputs, cwd }),
    );
  }
  command.action(action(run, resultView));
};
