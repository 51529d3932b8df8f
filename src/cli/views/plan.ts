import type { Shown } from "../../api/plans.ts";
import { toJson, toText, type Value } from "../../expression/value.ts";
import { EFFECTS, type Effect, isRequired } from "../../plan/capability.ts";
import { stagesOf } from "../../plan/graph.ts";
import { allSteps, type Plan, type Program, type Step } from "../../plan/plan.ts";
import { color, indent, oneLine, paint, plural, safe } from "./text.ts";

const MARKS: Record<Effect, string> = { read: "○", write: "+", unknown: "?", destructive: "!" };

const PLANNERS: Record<Plan["planner"], string> = {
  model: "drafted by",
  phrase: "drafted from example phrasings, with no model",
  recall: "recalled from an earlier request, with no model",
  author: "written by",
  direct: "called by",
  rollback: "a rollback, made by",
};

const placeholders = (text: string): string => text.replace(/‹[^›]*›/g, color.cyan);
const template = (value: Value): string =>
  placeholders(oneLine(toText(value).replace(/\$\{\{\s*(.*?)\s*\}\}(?!\})/gs, "‹$1›")));

function notesOn({ needs, for_each, if: condition, retry, timeout, on_error, undo, runs_on, reaches }: Step): string[] {
  const hosts = reaches?.hosts?.map((host) => (host === "*" ? "an address known only at run time" : host)).join(", ");
  const manner = [
    needs.length > 0 && `after ${needs.join(", ")}`,
    retry && `up to ${plural(retry.attempts, "attempt")}`,
    timeout && `timeout ${timeout}`,
    on_error === "continue" && "may fail",
    undo && `undone by ${undo.use}`,
    runs_on && `runs on ${runs_on}`,
  ].filter(Boolean);
  return [
    for_each !== undefined && `${color.dim("for each of")} ${template(for_each)}`,
    condition !== undefined && `${color.dim("only if")} ${template(condition)}`,
    reaches?.model && color.yellow("sends data to the configured model"),
    reaches?.carries_data && color.yellow(`sends data to ${oneLine(hosts ?? "")}`),
    manner.length > 0 && color.dim(oneLine(manner.join(" · "))),
  ].filter((note) => typeof note === "string");
}

function showStep(step: Step): string {
  const { id, use, effect, action = "", nested, value = null } = step;
  const head = use
    ? `${paint(effect, MARKS[effect])} ${color.bold(id)}  ${use}  ${paint(effect)}`
    : `${color.dim("=")} ${color.bold(id)}`;
  // Further lines of a command carry a bar, so that they cannot pose as lines of the plan.
  const command = use ? placeholders(safe(action)).replaceAll("\n", `\n${color.dim("┊")} `) : template(value);
  const body = nested ? [...notesOn(step), showSteps(nested)] : [command, ...notesOn(step)];
  return `${head}\n${indent(body.join("\n"), "    ")}`;
}

/** A bracket joins the steps that can run side by side. */
function showSteps({ steps }: Program): string {
  const stages = stagesOf(steps).map((stage) => {
    const lines = stage.flatMap((step) => showStep(step).split("\n"));
    if (stage.length === 1) return indent(lines.join("\n"));
    return [color.dim("┌ side by side"), ...lines.map((line) => `${color.dim("│")} ${line}`), color.dim("└")].join(
      "\n",
    );
  });
  return stages.join("\n");
}

function showInputs({ inputs, values, piped }: Plan): string[] {
  return Object.entries(inputs).map(([name, input]) => {
    const value = values[name] ?? input.default;
    const missing = isRequired(input) ? color.yellow(`needs --input ${oneLine(name)}=…`) : color.dim("not set");
    const shown = piped?.includes(name)
      ? color.cyan("‹piped data›")
      : value === undefined
        ? missing
        : oneLine(toJson(value));
    return `  ${color.dim("input")} ${oneLine(name)} = ${shown}`;
  });
}

function countByEffect(plan: Plan): string {
  const calls = allSteps(plan).filter(({ use, nested }) => use && !nested);
  const counts = EFFECTS.flatMap((effect) => {
    const count = calls.filter((step) => step.effect === effect).length;
    if (count === 0 && effect === "unknown") return [];
    return count === 0 ? `0 ${effect}` : paint(effect, `${count} ${effect}`);
  });
  return `${color.bold("Plan:")} ${counts.join(", ")}.`;
}

function standing({ plan: { review }, verdict: { action, reasons } }: Shown): string {
  if (action === "deny") return color.red(`It cannot run: ${reasons.join("; ")}.`);
  if (review?.status === "rejected")
    return color.red(oneLine(`Rejected by ${review.by}. ${review.reason ?? ""}`.trim()));
  if (review?.status === "approved") return color.green(oneLine(`Approved by ${review.by}, for one job.`));
  return action === "ask" ? color.yellow(oneLine(`It needs approval: ${reasons.join("; ")}.`)) : "";
}

/** The dry run. */
export function showPlan(shown: Shown): string {
  const { plan } = shown;
  const author = plan.planner === "model" ? plan.model : PLANNERS[plan.planner].endsWith(" by") && plan.actor.name;
  const origin = [
    [PLANNERS[plan.planner], author].filter(Boolean).join(" "),
    plan.parent && `from ${plan.parent}`,
    `in ${plan.cwd}`,
  ];
  return [
    `${color.bold(`Plan ${plan.id}`)}  ${oneLine(plan.request ?? plan.description ?? "")}`.trimEnd(),
    color.dim(oneLine(origin.filter(Boolean).join(" · "))),
    "",
    ...showInputs(plan),
    showSteps(plan),
    ...(plan.output === undefined ? [] : [`  ${color.dim("output")} ${template(plan.output)}`]),
    "",
    `${countByEffect(plan)} ${standing(shown)}`.trimEnd(),
  ].join("\n");
}

export function showDiff({ diff }: { diff: string }): string {
  const tints: Record<string, (text: string) => string> = { "+": color.green, "-": color.red, "@": color.dim };
  const lines = safe(diff.trimEnd()).split("\n");
  return diff ? lines.map((line) => (tints[line.charAt(0)] ?? String)(line)).join("\n") : "The plans are the same.";
}
