// The words of a preview, which the terminal and the dashboard say alike. They are plain text, and not yet safe to print.

import { EFFECTS, type Effect } from "./effect.ts";
import type { FileChange, PendingCall } from "./preview.ts";

const UNITS = ["B", "kB", "MB", "GB", "TB"];

export function showSize(bytes: number): string {
  let power = 0;
  // 999,990 bytes round to "1.0 MB", and not to "1000.0 kB".
  while (power < UNITS.length - 1 && bytes / 1000 ** power >= 999.95) power++;
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${UNITS[power]}`;
}

/** A count with its noun, as in "10,000 files". It avoids `Intl`, which is slow to start. */
export function countOf(count: number, noun: string, many = `${noun}s`): string {
  const digits = String(count).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${digits} ${count === 1 ? noun : many}`;
}

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The first sentence of a capability's description, without its full stop. */
export const firstSentence = (description: string): string =>
  description.trim().split(/\.\s+(?=[A-Z])|\.?\n|\.$/, 1)[0] ?? "";

/** A step's path without the indexes of its items: `remove[3]` gives `remove`. */
export const stepOf = (path: string): string => path.replace(/\[\d+\]/g, "");

/** The pending calls of one step of the plan. */
export interface PendingStep {
  step: string;
  use: string;
  /** The gravest of its calls' effects. */
  effect: Effect;
  calls: PendingCall[];
}

export function groupByStep(pending: PendingCall[]): PendingStep[] {
  const groups = new Map<string, PendingStep>();
  for (const call of pending) {
    const step = stepOf(call.step);
    const group = groups.get(step) ?? { step, use: call.use, effect: call.effect, calls: [] };
    if (EFFECTS.indexOf(call.effect) > EFFECTS.indexOf(group.effect)) group.effect = call.effect;
    group.calls.push(call);
    groups.set(step, group);
  }
  return [...groups.values()];
}

/** The calls that would fail, cannot be undone or are uncertain, by the reason. */
export function groupByReason(
  pending: PendingCall[],
  kind: "problem" | "irreversible" | "uncertain",
): Map<string, PendingCall[]> {
  const groups = new Map<string, PendingCall[]>();
  for (const call of pending) {
    const reason = call[kind];
    if (reason === undefined) continue;
    const calls = groups.get(reason) ?? [];
    calls.push(call);
    groups.set(reason, calls);
  }
  return groups;
}

/** People tell a change of permissions apart from one of content. */
export type ChangeKind = FileChange["change"] | "mode";

export const kindOfChange = ({ change, mode }: FileChange): ChangeKind => (mode ? "mode" : change);

/** What follows the name of a file whose permissions change, or of a new link. */
export function modeOrLinkOf({ mode, link }: FileChange): string | undefined {
  if (mode) return `mode ${mode.from} → ${mode.to}`;
  return link === undefined ? undefined : `link to ${link}`;
}

const VERBS: Record<ChangeKind, string> = {
  added: "create",
  modified: "change",
  mode: "change the permissions of",
  moved: "move",
  deleted: "delete",
};

/** Such as "3 files and 1 folder with 30 files". */
function countEntries(changes: FileChange[]): string {
  const folders = changes.filter(({ files }) => files !== undefined);
  const fileCount = changes.length - folders.length;
  const filesInside = folders.reduce((sum, { files = 0 }) => sum + files, 0);
  const contents = filesInside > 0 ? ` with ${countOf(filesInside, "file")}` : "";
  const parts = [fileCount > 0 && countOf(fileCount, "file"), folders.length > 0 && countOf(folders.length, "folder")];
  return parts.filter(Boolean).join(" and ") + contents;
}

/** One phrase for each kind of change, such as "delete 14 files, 2.1 GB". A file that is changed twice counts once. */
function changePhrases(calls: PendingCall[]): string[] {
  const changes = calls.flatMap((call) => call.changes ?? []);
  const added = new Set(changes.filter(({ change }) => change === "added").map(({ path }) => path));
  const kindOf = (file: FileChange) =>
    kindOfChange(file) === "modified" && added.has(file.path) ? "added" : kindOfChange(file);
  return Object.entries(VERBS).flatMap(([kind, verb]) => {
    const ofKind = changes.filter((change) => kindOf(change) === kind);
    const entries = [...new Map(ofKind.map((change) => [change.path, change])).values()];
    if (entries.length === 0) return [];
    const bytes = entries.reduce((sum, entry) => sum + (entry.bytes ?? 0), 0);
    const takesOrFreesRoom = bytes > 0 && (kind === "added" || kind === "deleted");
    return `${verb} ${countEntries(entries)}${takesOrFreesRoom ? `, ${showSize(bytes)}` : ""}`;
  });
}

const isRequest = ({ action }: PendingCall): boolean => /^[A-Z]+ https?:\/\//.test(action);

/** Phrases for the calls whose files are not known, such as "send 10 requests". */
function callPhrases(calls: PendingCall[]): string[] {
  const others = calls.filter(({ changes, problem }) => changes === undefined && problem === undefined);
  const changing = others.filter(({ effect }) => effect !== "read");
  const reads = others.length - changing.length;
  const requests = changing.filter((call) => isRequest(call) || call.use.startsWith("http.")).length;
  const commands = changing.length - requests;
  const phrases = [
    requests > 0 && `send ${countOf(requests, "request")}`,
    commands > 0 && `run ${countOf(commands, "command")}`,
    reads > 0 && `make ${countOf(reads, "read")}`,
  ];
  return phrases.filter((phrase) => phrase !== false);
}

/**
 * What one step would do: "Delete 14 files, 2.1 GB". Where its files are not known, this is its capability's
 * `description` and a count: "Add a label to an issue, 10 times".
 */
export function headlineOf({ use, calls }: PendingStep, description = use): string {
  const changes = changePhrases(calls);
  if (changes.length > 0) return capitalized([...changes, ...callPhrases(calls)].join("; "));
  const what = capitalized(firstSentence(description) || use);
  return calls.length === 1 ? what : `${what}, ${countOf(calls.length, "time")}`;
}

/** The closing count: "change 2 files; delete 14 files, 2.1 GB; send 10 requests". */
export const totalOf = (pending: PendingCall[]): string =>
  [...changePhrases(pending), ...callPhrases(pending)].join("; ") || "change no file";

/** What qualifies the closing count, as whole sentences. */
export function warningsOf(pending: PendingCall[], later: string[] = []): string[] {
  const failing = pending.filter(({ problem }) => problem !== undefined).length;
  const lasting = pending.filter(({ irreversible }) => irreversible !== undefined).length;
  const unsure = pending.filter(({ uncertain }) => uncertain !== undefined).length;
  const warnings = [
    failing > 0 && `${countOf(failing, "call")} would fail.`,
    unsure > 0 && `${countOf(unsure, "call")} cannot be shown for certain.`,
    lasting > 0 && `${countOf(lasting, "call")} cannot be undone.`,
    later.length > 0 && `${countOf(later.length, "more step follows", "more steps follow")}.`,
  ];
  return warnings.filter((warning) => warning !== false);
}

/** Introduces a job's `later` steps. */
export const LATER_HEADING = "Not known yet, as they come after a change, a wait or a question";
