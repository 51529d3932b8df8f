// What a waiting job would really do: its files with their diffs, its commands and requests, and a closing count.

import type { Lookup } from "../../plan/capability.ts";
import type { Job } from "../../plan/job.ts";
import type { PendingCall } from "../../plan/preview.ts";
import { groupByReason, groupByStep, LATER_HEADING, totalOf, warningsOf } from "../../plan/preview-wording.ts";
import { CallList, type FoldedText, note } from "./call-list.ts";
import { color, paint } from "./text.ts";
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

export function showPreview(
  { cwd, pending = [], later = [] }: Job,
  { lookup, all = false }: PreviewOptions,
): FoldedText {
  const list = new CallList(all);
  const closing = [`${totalOf(pending)}.`, ...warningsOf(pending, later)].join(" ");
  const rows = [
    ...wrapped(`of the changes in ${cwd}`, { margin: `${color.bold("Preview")} ` }),
    ...groupByStep(pending).flatMap((group) => ["", ...list.step(group, lookup(group.use)?.description)]),
    ...list.reasons("Would fail", groupByReason(pending, "problem"), color.red),
    ...list.reasons("Approving also allows", callsByConsent(pending), color.yellow),
    ...list.reasons("Cannot be undone", groupByReason(pending, "irreversible"), color.yellow),
    ...(later.length > 0 ? ["", `  ${color.bold(LATER_HEADING)}`, ...note(later.join(", "), String)] : []),
    "",
    ...wrapped(closing, { margin: `${color.bold("In all:")} `, nextMargin: " ".repeat("In all: ".length) }),
  ];
  return { text: rows.join("\n"), isFolded: list.isFolded };
}

/** The preview of a job that is left waiting, and the ways to go on. */
export function showWaiting(job: Job, options: PreviewOptions): string {
  const { text, isFolded } = showPreview(job, options);
  const ways = [
    ...(isFolded ? [["To see all of it:", `show ${job.id} --all`]] : []),
    ["To go ahead:", `approve ${job.id}`],
    ["To drop it:", `cancel ${job.id}`],
  ];
  const width = Math.max(...ways.map(([purpose = ""]) => purpose.length));
  const commands = ways.map(([purpose = "", words]) => `${color.dim(purpose.padEnd(width))} behest jobs ${words}`);
  return [text, "", `Job ${job.id} is ${paint("waiting")} for approval.`, ...commands].join("\n");
}
