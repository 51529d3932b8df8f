import type { Command } from "commander";
import { quote } from "shlex";
import { BehestError, toBehestError } from "../../core/errors.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { Operation } from "../../operations/operation.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import { isRequired } from "../../plan/inputs.ts";
import type { PlanSummary } from "../../store/plans.ts";
import { action, type Cli, chosenFolder, type DefineCommand } from "../action.ts";
import { inputOption, inputsFor } from "../inputs.ts";
import { declareInputs, plainCommand } from "../operation-command.ts";
import { print } from "../output.ts";
import { resultView } from "../run-job.ts";
import { nextSteps, showDiff, showPlan } from "../views/plan.ts";
import { table } from "../views/table.ts";
import { localTime, safeText } from "../views/text.ts";

const { plans: operations } = OPERATIONS;

type InputFlags = { input?: string[] };

function showWithNextStep(shown: PlanWithVerdict, flags: string[] = []): string {
  const { id, inputs, values } = shown.plan;
  const missing = Object.entries(inputs).filter(([name, input]) => isRequired(input) && !Object.hasOwn(values, name));
  const words = [id, ...flags, ...missing.map(([name]) => `--input ${name}=…`)].join(" ");
  return [showPlan(shown), ...nextSteps(shown, words)].join("\n");
}

const showDraft = (shown: PlanWithVerdict) => showWithNextStep(shown);

const showStored = (shown: PlanWithVerdict) =>
  shown.plan.review?.status === "waiting" ? showWithNextStep(shown) : showPlan(shown);

const showList = (summaries: PlanSummary[]) =>
  table(
    summaries.map(({ id, created_at, effect, steps, planner, review, title }) => ({
      id,
      created: localTime(created_at),
      effect,
      steps,
      planner,
      review: review?.status ?? "",
      title,
    })),
  );

async function create(cli: Cli, source: string, { input }: InputFlags) {
  return cli.behest.plan(source, { inputs: await inputsFor(cli, source, input) });
}

async function edit(cli: Cli, id: string) {
  const { plan } = await cli.behest.plans.show(id);
  return (await import("../editor.ts")).editPlan(cli, plan);
}

async function approve(cli: Cli, id: string, { input, yes }: InputFlags & { yes?: boolean }, command: Command) {
  const { select, format } = command.optsWithGlobals();
  const cwd = chosenFolder(cli, command);
  const terms = { inputs: await inputsFor(cli, id, input), cwd };
  // `last` could come to mean another plan while the person reads this one.
  const { plan } = await cli.behest.plans.show(id);
  const job =
    cli.interactive && !yes && (await (await import("../review-request.ts")).reviewRequest(cli, plan.id, terms));
  if (job) return void print(await resultView({ job }, cli));
  const shown = await cli.behest.plans.approve(plan.id, terms);
  if (!cli.human || select || format) return shown;
  // The approval covers only a job that is given the same inputs and folder.
  const flags = [...(input ?? []).map((pair) => `--input ${quote(pair)}`), ...(cwd ? [`--cwd ${quote(cwd)}`] : [])];
  print(showWithNextStep(shown, flags));
  return undefined;
}

/** At a terminal, a name that is taken brings a question and not an error. */
async function save(
  cli: Cli,
  id: string,
  name: string,
  { overwrite, project }: { overwrite?: boolean; project?: boolean },
) {
  try {
    return await cli.behest.plans.save(id, name, { overwrite, project });
  } catch (error) {
    const { question } = (toBehestError(error).data ?? {}) as { question?: string };
    if (!question || !cli.interactive) throw error;
    const { confirm } = await import("@clack/prompts");
    const answer = await confirm({ message: question, initialValue: false, output: process.stderr });
    if (answer !== true)
      throw new BehestError("cancelled", "Nothing was saved.", { suggestion: "Choose another name." });
    return cli.behest.plans.save(id, name, { overwrite: true, project });
  }
}

function showSaved({ id, file, needs_trust }: { id: string; file: string; needs_trust?: true }): string {
  const next = needs_trust ? "To load it, run `behest trust`." : `See \`behest ${id.replaceAll(".", " ")} -h\`.`;
  return safeText(`Saved ${id} in ${file}.\n${next}`);
}

async function exportPlan({ behest }: Cli, id: string, _flags: unknown, command: Command) {
  const { json, format = json ? "json" : "yaml" } = command.optsWithGlobals();
  if (!["yaml", "json", "mermaid"].includes(format)) {
    throw new BehestError("invalid_argument", `A plan cannot be exported as ${format}.`, {
      suggestion: "Use yaml, json or mermaid.",
    });
  }
  const text = await behest.plans.serialize(id, format);
  print(process.stdout.isTTY ? safeText(text) : text);
}

export const plan: DefineCommand = (command) => {
  declareInputs(command, operations.create);
  command.addOption(inputOption).action(action(create, showDraft));
};

export const plans: DefineCommand = (command) => {
  /** A subcommand that takes an operation's inputs, and does more than call it. */
  const subcommand = (name: string, operation: Operation, summary = operation.summary) => {
    const declared = command.command(name).description(summary);
    declareInputs(declared, operation);
    return declared;
  };
  plainCommand(command.command("list"), operations.list, { view: showList });
  plainCommand(command.command("show"), operations.show, { view: showStored });
  plainCommand(command.command("diff"), operations.diff, { view: showDiff });
  subcommand("edit", operations.show, "Change a plan in your editor, as a new plan").action(action(edit, showDraft));
  subcommand("approve", operations.approve)
    .addOption(inputOption)
    .option("-y, --yes", "approve an agent's plan with no preview and no prompt")
    .action(action(approve, showPlan));
  plainCommand(command.command("reject"), operations.reject, { view: showPlan });
  subcommand("save", operations.save).action(action(save, showSaved));
  subcommand("export", operations.serialize)
    .option("--format <format>", "yaml, json or mermaid")
    .action(action(exportPlan));
};
