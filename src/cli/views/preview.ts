// What a waiting job would really do: its files with their diffs, its commands and requests, and a closing count.

import type { Lookup } from "../../plan/capability.ts";
import { type Job, waitsForPerson, withInnerSteps } from "../../plan/job.ts";
import type { PendingCall } from "../../plan/preview.ts";
import { groupByReason, groupByStep, LATER_HEADING, stepOf, totalOf, warningsOf } from "../../plan/preview-wording.ts";
import { HANDLER_HEADINGS } from "../../plan/wording.ts";
import { CallList, type FoldedText, note } from "./call-list.ts";
import { color, localTime, oneLine, paint, safeText } from "./text.ts";
import { wrapped } from "./wrap.ts";

function callsByConsent(pending: PendingCall[]): Map<string, PendingCall[]> {
  const asking = pending.flatMap((call) => (call.asks ?? []).map((reason) => ({ ...call, problem: reason })));
  return groupByReason(asking, "problem");
}

export interface PreviewOptions {
  lookup: Lookup;
  /** Folds nothing. */
  all?: boolean;
}

function questionRows({ questions = [] }: Job): string[] {
  return questions.flatMap(({ step, text, expires_at }) => {
    const margin = `${paint("waiting", "◇")} `;
    const lines = safeText(text.trim()).split("\n");
    const about = `asked by step ${oneLine(step)}${expires_at ? `, until ${localTime(expires_at)}` : ""}`;
    // Each line has the mark, so that none can pose as a part of the preview.
    return [
      ...lines.flatMap((line) => [...wrapped(line, { margin, nextMargin: margin })]),
      `  ${color.dim(about)}`,
      "",
    ];
  });
}

/** They are only named, as a preview shows what a job does if all goes well. A destructive one asks when its turn comes. */
function failureRows({ steps }: Job): string[] {
  const handlers = steps.flatMap(withInnerSteps).filter(({ handler }) => handler === "on_failure");
  // Once they have begun, the preview itself shows what is left of them.
  if (handlers.length === 0 || handlers.some(({ status }) => status !== "pending" && status !== "skipped")) return [];
  const names = new Set(handlers.map(({ id, use }) => `${stepOf(id)}${use ? ` (${use})` : ""}`));
  return ["", `  ${color.bold(HANDLER_HEADINGS.on_failure)}`, ...note([...names].join(", "), String)];
}

export function showPreview(job: Job, { lookup, all = false }: PreviewOptions): FoldedText {
  const { cwd, pending = [], later = [] } = job;
  const list = new CallList(all);
  const closing = [`${totalOf(pending)}.`, ...warningsOf(pending, later)].join(" ");
  const rows = [
    ...questionRows(job),
    ...wrapped(`of the changes in ${cwd}`, { margin: `${color.bold("Preview")} ` }),
    ...groupByStep(pending).flatMap((group) => ["", ...list.step(group, lookup(group.use)?.description)]),
    ...list.reasons("Would fail", groupByReason(pending, "problem"), color.red),
    ...list.reasons("Approving also allows", callsByConsent(pending), color.yellow),
    ...list.reasons("Cannot be undone", groupByReason(pending, "irreversible"), color.yellow),
    ...(later.length > 0 ? ["", `  ${color.bold(LATER_HEADING)}`, ...note(later.join(", "), String)] : []),
    ...failureRows(job),
    "",
    ...wrapped(closing, { margin: `${color.bold("In all:")} `, nextMargin: " ".repeat("In all: ".length) }),
  ];
  return { text: rows.join("\n"), isFolded: list.isFolded };
}

function waysToAnswer({ id, questions }: Job): string[][] {
  if (!questions) {
    return [
      ["To go ahead:", `jobs approve ${id}`],
      ["To drop it:", `jobs cancel ${id}`],
    ];
  }
  return [
    ["To go ahead:", `jobs approve ${id}`],
    ...(questions.length > 1 ? [["To approve one:", `jobs approve ${id} --step STEP`]] : []),
    ["To say no:", `jobs reject ${id} --reason "…"`],
  ];
}

const waysToWake = ({ id }: Job): string[][] => [
  ["It is continued then by:", "serve"],
  ["or, from cron, by:", "schedules run-due"],
  ["To wait for it here:", `jobs resume ${id}`],
  ["To drop it:", `jobs cancel ${id}`],
];

/** What a job that is left waiting waits for, and the commands that go on from there. */
export function showWaysOn(job: Job, isFolded = false): string {
  const isForPerson = waitsForPerson(job);
  const ways = [
    ...(isFolded ? [["To see all of it:", `jobs show ${job.id} --all`]] : []),
    ...(isForPerson ? waysToAnswer(job) : waysToWake(job)),
  ];
  const width = Math.max(...ways.map(([purpose = ""]) => purpose.length));
  const commands = ways.map(([purpose = "", words]) => `${color.dim(purpose.padEnd(width))} behest ${words}`);
  const what = isForPerson ? "for approval" : `until ${localTime(job.wakes_at ?? "")}, with no process`;
  return [`Job ${job.id} is ${paint("waiting")} ${what}.`, ...commands].join("\n");
}

/** The preview of a job that is left waiting, if it has one, and the ways to go on. */
export function showWaiting(job: Job, options: PreviewOptions): string {
  if (!waitsForPerson(job)) return showWaysOn(job);
  const { text, isFolded } = showPreview(job, options);
  return `${text}\n\n${showWaysOn(job, isFolded)}`;
}
