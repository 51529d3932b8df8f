import type { Command } from "commander";
import { BehestError } from "../../core/errors.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { DueReport } from "../../operations/schedules/due-work.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import { action, type Cli, chosenFolder, type DefineCommand } from "../action.ts";
import { inputOption, inputsFor } from "../inputs.ts";
import { declareInputs, plainCommand } from "../operation-command.ts";
import { runnerNotice, showAdded, showNext, showSchedule, showSchedules } from "../views/schedules.ts";
import { oneLine } from "../views/text.ts";

const { schedules: operations } = OPERATIONS;

const subcommand = (parent: Command, name: keyof typeof operations, word: string = name): Command =>
  parent.command(word).description(operations[name].summary);

function addNotice({ envelope }: Cli, text: string | undefined): void {
  if (text !== undefined) envelope.notices = [...(envelope.notices ?? []), text];
}

/** Passes a result on, and says so if no server is running the schedules. */
async function withRunnerNotice<Data>(cli: Cli, data: Data): Promise<Data> {
  addNotice(cli, runnerNotice(await cli.behest.schedules.runner()));
  return data;
}

function defineAdd(command: Command): void {
  const readInput = declareInputs(command, operations.add);
  async function add(cli: Cli) {
    const [{ planReference }, { withApproval }] = await Promise.all([
      import("../../operations/schedules/scheduled-plan.ts"),
      import("../confirm.ts"),
    ]);
    const { name, plan: written, yes, ...options } = readInput();
    let source = planReference(cli.behest.context, written as string);
    const declared = await cli.behest.plans.inputsOf(source);
    let inputs = await inputsFor(cli, source, command.opts<{ input?: string[] }>().input);
    const cwd = chosenFolder(cli, command);
    const attempt = (yes: boolean) =>
      cli.behest.schedules.add(name, source, { ...options, inputs, cwd, yes }).catch((error: unknown) => {
        // What is approved at the prompt is the plan that the prompt showed, even if its file changes meanwhile.
        const isHeld = error instanceof BehestError && error.type === "approval_required";
        if (isHeld) [source, inputs] = [(error.data as PlanWithVerdict).plan.id, {}];
        throw error;
      });
    const added = await withApproval(cli, yes, attempt, "Approve every run");
    if (Object.hasOwn(declared, "previous") && !options.previous && !Object.hasOwn(added.schedule.inputs, "previous")) {
      addNotice(
        cli,
        "The input `previous` gets no output of an earlier run. For that, add --previous previous --replace.",
      );
    }
    return withRunnerNotice(cli, added);
  }
  command.addOption(inputOption).action(action(add, showAdded));
}

function defineList(command: Command): void {
  async function list(cli: Cli) {
    const schedules = await cli.behest.schedules.list();
    return schedules.length > 0 ? withRunnerNotice(cli, schedules) : schedules;
  }
  command.action(action(list, showSchedules));
}

function defineShow(command: Command): void {
  const readInput = declareInputs(command, operations.show);
  const show = async (cli: Cli) => withRunnerNotice(cli, await operations.show.run(cli.behest.context, readInput()));
  command.action(action(show, showSchedule));
}

function defineRunDue(command: Command): void {
  async function runDue({ behest }: Cli) {
    const { interruptibly } = await import("../run-job.ts");
    return interruptibly((signal) => behest.schedules.runDue({ signal }), true);
  }
  async function view(reports: DueReport[]) {
    const { describeReport } = await import("../../operations/schedules/due-work.ts");
    return reports.map((report) => oneLine(describeReport(report))).join("\n") || "Nothing was due.";
  }
  command.action(action(runDue, view));
}

export const schedules: DefineCommand = (command) => {
  defineAdd(subcommand(command, "add"));
  defineList(subcommand(command, "list"));
  defineShow(subcommand(command, "show"));
  plainCommand(command.command("pause"), operations.pause, { view: ({ schedule }) => `Paused ${schedule.name}.` });
  plainCommand(command.command("resume"), operations.resume, {
    view: ({ schedule }) => `Resumed ${schedule.name}. It next runs at ${showNext(schedule)} (${schedule.tz}).`,
  });
  plainCommand(command.command("remove"), operations.remove, { view: ({ schedule }) => `Removed ${schedule.name}.` });
  defineRunDue(subcommand(command, "runDue", "run-due"));
};
