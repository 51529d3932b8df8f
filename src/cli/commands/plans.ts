import { type Command, Option } from "commander";
import { quote } from "shlex";
import type { Shown } from "../../api/plans.ts";
import { BehestError } from "../../errors.ts";
import { isRequired } from "../../plan/capability.ts";
import type { Review } from "../../plan/plan.ts";
import type { PlanSummary } from "../../store/plans.ts";
import { action, type Cli } from "../action.ts";
import { inputOption, inputsFor, integer } from "../inputs.ts";
import { print } from "../output.ts";
import { showDiff, showPlan } from "../views/plan.ts";
import { table } from "../views/table.ts";
import { color, localTime, oneLine, safe } from "../views/text.ts";
import type { Define } from "./index.ts";

type InputFlags = { input?: string[] };

function showWithNextStep(shown: Shown, flags: string[] = []): string {
  const { id, inputs, values } = shown.plan;
  const missing = Object.entries(inputs).filter(([name, input]) => isRequired(input) && !Object.hasOwn(values, name));
  const words = [id, ...flags, ...missing.map(([name]) => `--input ${name}=…`)].join(" ");
  const next = color.dim(oneLine(`To run it: behest execute ${words}`));
  return shown.verdict.action === "deny" ? showPlan(shown) : `${showPlan(shown)}\n${next}`;
}

const showDraft = (shown: Shown) => showWithNextStep(shown);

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

async function approve(cli: Cli, id: string, { input }: InputFlags, command: Command) {
  const { cwd: folder, select, format } = command.optsWithGlobals();
  const cwd = folder && cli.behest.context.cwd;
  const shown = await cli.behest.plans.approve(id, { inputs: await inputsFor(cli, id, input), cwd });
  if (!cli.human || select || format) return shown;
  // The approval covers only a job that is given the same inputs and folder.
  const flags = [...(input ?? []).map((pair) => `--input ${quote(pair)}`), ...(cwd ? [`--cwd ${quote(cwd)}`] : [])];
  print(showWithNextStep(shown, flags));
  return undefined;
}

async function exportPlan({ behest }: Cli, id: string, _flags: unknown, command: Command) {
  const { json, format = json ? "json" : "yaml" } = command.optsWithGlobals();
  if (!["yaml", "json", "mermaid"].includes(format)) {
    throw new BehestError("invalid_argument", `A plan cannot be exported as ${format}.`, {
      suggestion: "Use yaml, json or mermaid.",
    });
  }
  const text = await behest.plans.serialize(id, format);
  print(process.stdout.isTTY ? safe(text) : text);
}

export const plan: Define = (command) =>
  command
    .argument("<source>", "a plan file, a stored plan's id, or a capability")
    .addOption(inputOption)
    .action(action(create, showDraft));

export const plans: Define = (command) => {
  const about = (name: string, description: string) =>
    command.command(name).description(description).argument("<id>", "a plan's id, a prefix of it, or `last`");

  command
    .command("list")
    .description("List plans, newest first")
    .addOption(
      new Option("--status <status>", "only those in this state of review").choices([
        "waiting",
        "approved",
        "used",
        "rejected",
      ]),
    )
    .option("--limit <n>", "how many to show", integer, 20)
    .action(
      action(({ behest }, flags: { status?: Review["status"]; limit: number }) => behest.plans.list(flags), showList),
    );
  about("show", "Show a plan as a dry run").action(action(({ behest }, id: string) => behest.plans.show(id), showPlan));
  about("diff", "Compare a plan with its parent, or with another plan")
    .argument("[other]", "the plan to compare it with")
    .action(action(({ behest }, id: string, other: string | undefined) => behest.plans.diff(id, other), showDiff));
  about("edit", "Change a plan in your editor, as a new plan").action(action(edit, showDraft));
  about("approve", "Allow one job of a plan, with these inputs, in its folder")
    .addOption(inputOption)
    .action(action(approve, showPlan));
  about("reject", "Refuse a plan, so that it cannot run")
    .option("--reason <text>", "tell its author why")
    .action(action(({ behest }, id: string, flags: { reason?: string }) => behest.plans.reject(id, flags), showPlan));
  about("save", "Keep a plan as the capability workflow.NAME")
    .argument("<name>")
    .option("--overwrite", "replace a named plan of that name")
    .action(
      action(
        ({ behest }, id: string, name: string, flags: { overwrite?: boolean }) => behest.plans.save(id, name, flags),
        ({ id, file }) => safe(`Saved ${id} in ${file}.\nSee \`behest ${id.replaceAll(".", " ")} -h\`.`),
      ),
    );
  about("export", "Print a plan as a file")
    .option("--format <format>", "yaml, json or mermaid")
    .action(action(exportPlan));
};
