// A reverse plan as a person reviews it: what comes back, what is called, and what stays as it is.

import { describeChanges } from "../../builtins/undo/wording.ts";
import type { UndoPlan } from "../../operations/handlers/undo.ts";
import type { Lookup } from "../../plan/capability.ts";
import type { PendingCall } from "../../plan/preview.ts";
import { countOf, headlineOf } from "../../plan/preview-wording.ts";
import type { Step } from "../../plan/step.ts";
import { CallList, type FoldedText, headlineRows } from "./call-list.ts";
import type { PreviewOptions } from "./preview.ts";
import { color, localTime } from "./text.ts";
import { wrapped } from "./wrap.ts";

const asCall = ({ id, use = "", effect, action = use, summary }: Step): PendingCall => ({
  step: id,
  use,
  effect,
  action,
  summary,
});

/** The calls that a plan's author wrote as `undo`, by capability. */
function writtenCalls(steps: Step[]): Map<string, PendingCall[]> {
  const byUse = new Map<string, PendingCall[]>();
  for (const call of steps.map(asCall).filter(({ use }) => !use.startsWith("undo."))) {
    if (!byUse.has(call.use)) byUse.set(call.use, []);
    byUse.get(call.use)?.push(call);
  }
  return byUse;
}

interface UndoPart {
  headline: string;
  changes?: UndoPlan["changes"];
  calls?: PendingCall[];
}

function partsOf({ plan, changes }: UndoPlan, lookup: Lookup): UndoPart[] {
  const files = plan.steps.some(({ use }) => use === "undo.files")
    ? [{ headline: describeChanges(changes), changes }]
    : [];
  const git = plan.steps
    .filter(({ use }) => use === "undo.git")
    .map(({ description = "" }) => ({ headline: description }));
  const written = [...writtenCalls(plan.steps)].map(([use, calls]) => ({
    headline: headlineOf({ step: use, use, effect: plan.effect, calls }, lookup(use)?.description),
    calls,
  }));
  return [...git, ...files, ...written];
}

export function showUndo(reverse: UndoPlan, { lookup, all = false }: PreviewOptions): FoldedText {
  const { undoes, remaining } = reverse;
  const list = new CallList(all);
  const parts = partsOf(reverse, lookup);
  const byReason = new Map<string, { step: string }[]>();
  for (const left of remaining) {
    if (!byReason.has(left.reason)) byReason.set(left.reason, []);
    byReason.get(left.reason)?.push(left);
  }
  const origin = `run ${localTime(undoes.started_at)} by ${undoes.actor.name} · in ${undoes.cwd}`;
  const rows = [
    ...wrapped(undoes.title, { margin: `${color.bold(`Undo job ${undoes.id}`)}  ` }),
    ...wrapped(origin, { margin: "", tint: color.dim }),
    ...parts.flatMap(({ headline, changes = [], calls = [] }) => [
      "",
      ...headlineRows(calls[0]?.effect ?? "write", headline),
      ...list.files(changes),
      ...list.calls(calls),
    ]),
    ...list.reasons("Cannot be undone", byReason, color.yellow),
  ];
  return { text: rows.join("\n"), isFolded: list.isFolded };
}

export function showUndone({ undoes, remaining }: UndoPlan): string {
  const rest = remaining.length > 0 ? `, except for ${countOf(remaining.length, "change")}` : "";
  return `Job ${undoes.id} is undone${rest}.`;
}
