import { toJson, type Value } from "../../core/value.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import { stagesOf } from "../../plan/graph.ts";
import { isRequired } from "../../plan/inputs.ts";
import type { Plan, Review } from "../../plan/plan.ts";
import { describeSkips } from "../../plan/skips.ts";
import { describeOptions, type Program, type Step } from "../../plan/step.ts";
import {
  authorshipOf,
  commandOf,
  describeUntil,
  effectCounts,
  HANDLER_HEADINGS,
  showHost,
  showTemplate,
} from "../../plan/wording.ts";
import { color, EFFECT_MARKS, indent, oneLine, paint, safeText } from "./text.ts";
import { fitToScreen } from "./wrap.ts";

const placeholders = (text: string): string => text.replace(/‹[^›]*›/g, color.cyan);
const template = (value: Value): string => placeholders(oneLine(showTemplate(value)));

function notesOn(step: Step, skips: string | undefined): string[] {
  const { for_each, if: condition, until, reaches } = step;
  const hosts = reaches?.hosts?.map(showHost).join(", ");
  const options = describeOptions(step);
  return [
    for_each !== undefined && `${color.dim("for each of")} ${template(for_each)}`,
    condition !== undefined && `${color.dim("only if")} ${template(condition)}`,
    until && `${color.dim("until")} ${placeholders(oneLine(describeUntil(until)))}`,
    skips !== undefined && color.dim(skips),
    reaches?.model && color.yellow("sends data to the configured model"),
    reaches?.carries_data && color.yellow(`sends data to ${oneLine(hosts ?? "")}`),
    options !== "" && color.dim(oneLine(options)),
  ].filter((note) => typeof note === "string");
}

/** A step's first line, and the lines under it. */
function linesOf(step: Step, skips: string | undefined): [head: string, ...body: string[]] {
  const { id, effect, action = "", summary } = step;
  const notes = notesOn(step, skips);
  const callHead = `${paint(effect, EFFECT_MARKS[effect])} ${color.bold(id)}  ${step.use}  ${paint(effect)}`;
  switch (step.kind) {
    case "value":
      return [`${color.dim("=")} ${color.bold(id)}`, template(step.value), ...notes];
    case "call": {
      // Further lines of a command carry a bar, so that they cannot pose as lines of the plan.
      const command = placeholders(safeText(action)).replaceAll("\n", `\n${color.dim("┊")} `);
      // Any manifest can write a summary, so the command stays in view.
      const words = summary ? [placeholders(oneLine(summary)), color.dim(command)] : [command];
      return [callHead, ...words, ...notes, ...(step.nested ? [showSteps(step.nested)] : [])];
    }
    case "plan":
      return [callHead, ...notes, showSteps(step.nested)];
    case "wait":
      return [`${color.dim("~")} ${color.bold(id)}  wait ${placeholders(oneLine(commandOf(step)))}`, ...notes];
    case "approve": {
      const head = `${paint("waiting", "◇")} ${color.bold(id)}  ${paint("waiting", "a person must approve")}`;
      return [head, placeholders(oneLine(commandOf(step))), ...notes];
    }
  }
}

function showStep(step: Step, skips: string | undefined): string {
  const [head, ...body] = linesOf(step, skips);
  return body.length > 0 ? `${head}\n${indent(body.join("\n"), "    ")}` : head;
}

/** A bracket joins the steps that can run side by side. */
function showSteps(program: Program): string {
  const skips = describeSkips(program);
  const stages = stagesOf(program.steps).flatMap((stage, index, all) => {
    const handler = stage[0]?.handler;
    const opensList = handler && handler !== all[index - 1]?.[0]?.handler;
    const heading = opensList ? [color.bold(`${HANDLER_HEADINGS[handler]}:`)] : [];
    const lines = stage.flatMap((step) => showStep(step, skips.get(step.id)).split("\n"));
    if (stage.length === 1) return [...heading, indent(lines.join("\n"))];
    return [
      ...heading,
      color.dim("┌ side by side"),
      ...lines.map((line) => `${color.dim("│")} ${line}`),
      color.dim("└"),
    ];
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
  const counts = effectCounts(plan).flatMap(([effect, count]) => {
    if (count === 0 && effect === "unknown") return [];
    return count === 0 ? `0 ${effect}` : paint(effect, `${count} ${effect}`);
  });
  return `${color.bold("Plan:")} ${counts.join(", ")}.`;
}

function approval({ values, inputs, cwd }: Plan, review: Review): string {
  const others = Object.entries(review.inputs ?? {})
    .filter(([name, value]) => toJson(value) !== toJson(values[name] ?? inputs[name]?.default ?? null))
    .map(([name, value]) => `${name} = ${toJson(value)}`);
  const terms = [others.length > 0 && ` with ${others.join(", ")}`, review.cwd !== cwd && ` in ${review.cwd}`];
  return `Approved by ${review.by}, for one job${terms.filter(Boolean).join("")}.`;
}

function reviewStatus({ plan, stale, verdict: { action, reasons } }: PlanWithVerdict): string {
  const { review } = plan;
  if (stale)
    return color.red(`It is stale: ${stale.join(", ")} changed. Check it again with \`behest plan ${plan.id}\`.`);
  if (action === "deny") return color.red(oneLine(`It cannot run: ${reasons.join("; ")}.`));
  if (review?.status === "rejected")
    return color.red(oneLine(`Rejected by ${review.by}. ${review.reason ?? ""}`.trim()));
  if (review?.status === "approved") return color.green(oneLine(approval(plan, review)));
  return action === "ask" ? color.yellow(oneLine(`It needs approval: ${reasons.join("; ")}.`)) : "";
}

/** The dry run. */
export function showPlan(shown: PlanWithVerdict): string {
  const { plan } = shown;
  const origin = [authorshipOf(plan), plan.parent && `from ${plan.parent}`];
  const lines = [
    `${color.bold(`Plan ${plan.id}`)}  ${oneLine(plan.request ?? plan.description ?? "")}`.trimEnd(),
    `${color.dim(oneLine(`${origin.filter(Boolean).join(" · ")} · in`))} ${oneLine(plan.cwd)}`,
    "",
    ...showInputs(plan),
    showSteps(plan),
    ...(plan.output === undefined ? [] : [`  ${color.dim("output")} ${template(plan.output)}`]),
    "",
    ...(plan.doubts ?? []).map(({ message }) => color.yellow(oneLine(`Doubtful: ${message}.`))),
    ...(shown.missing ?? []).map(({ program, install }) =>
      color.yellow(oneLine(`${program} is not installed${install ? `: ${install}` : "."}`)),
    ),
    ...(shown.unset_secrets ?? []).map((name) => color.yellow(oneLine(`The secret ${name} is not set.`))),
    `${countByEffect(plan)} ${reviewStatus(shown)}`.trimEnd(),
  ];
  return fitToScreen(lines.join("\n"));
}

/** The commands that go on from a dry run. `words` are the plan's id and the flags that it needs. */
export function nextSteps({ plan, verdict, preview }: PlanWithVerdict, words = plan.id): string[] {
  if (verdict.action === "deny") return [];
  const lines = [
    ...(preview ? [`To see the real changes: behest execute ${words} --preview`] : []),
    `To run it: behest execute ${words}`,
  ];
  return lines.map((line) => color.dim(oneLine(line)));
}

export function showDiff({ diff }: { diff: string }): string {
  const tints: Record<string, (text: string) => string> = { "+": color.green, "-": color.red, "@": color.dim };
  const lines = safeText(diff.trimEnd()).split("\n");
  return diff ? lines.map((line) => (tints[line.charAt(0)] ?? String)(line)).join("\n") : "The plans are the same.";
}
