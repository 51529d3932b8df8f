// What a waiting job would really do: its files with their diffs, its commands and requests, and a closing count.

import type { Lookup } from "../../plan/capability.ts";
import type { Job } from "../../plan/job.ts";
import type { FileChange, PendingCall } from "../../plan/preview.ts";
import {
  countOf,
  groupByReason,
  groupByStep,
  headlineOf,
  LATER_HEADING,
  type PendingStep,
  showSize,
  totalOf,
  warningsOf,
} from "../../plan/preview-wording.ts";
import { diffRows } from "./file-diff.ts";
import { color, EFFECT_MARKS, paint } from "./text.ts";
import { wrapped } from "./wrap.ts";

/** A list of up to this many entries is shown whole. A longer one shows half as many. */
const WHOLE_LIST = 20;
/** The rows that the diffs, or the commands, of one step share before they fold. */
const STEP_ROWS = 40;
const FEWEST_ROWS = 6;
const INDENT = "    ";

const CHANGE_MARKS: Record<FileChange["change"], string> = {
  added: color.green("+"),
  modified: color.yellow("~"),
  moved: color.cyan(">"),
  deleted: color.red("-"),
};

/** The calls that have no source, so that their files and diffs say all there is to say. */
const TOLD_BY_FILES = /^(fs\.(delete|move|write|append|mkdir)|text\.replace|data\.write|undo\..*)$/;

function needsItsCommand({ use, changes }: PendingCall): boolean {
  if (!changes?.length || !TOLD_BY_FILES.test(use)) return true;
  return changes.some(({ change, diff }) => change === "modified" && diff === undefined);
}

/** A folder's name ends in a slash. */
function describeFile({ path, to, bytes, files, diff }: FileChange): string {
  const name = (entry: string) => (files === undefined || entry.endsWith("/") ? entry : `${entry}/`);
  if (to !== undefined) return `${name(path)} → ${name(to)}`;
  if (files === 0 || diff?.includes("\n@@")) return name(path);
  const facts = [files !== undefined && countOf(files, "file"), bytes !== undefined && showSize(bytes)].filter(Boolean);
  return facts.length > 0 ? `${name(path)}  (${facts.join(", ")})` : name(path);
}

const note = (text: string, tint = color.dim) => wrapped(text, { margin: INDENT, nextMargin: `${INDENT}  `, tint });

class PreviewText {
  /** Whether anything was left out. */
  isFolded = false;
  readonly #showsAll: boolean;

  constructor(showsAll: boolean) {
    this.#showsAll = showsAll;
  }

  /** The entries of a list, or its first few and a count of the rest. `show` is told how many rows an entry may take. */
  *#list<T>(entries: T[], show: (entry: T, rows: number) => Iterable<string>): Generator<string> {
    const shown = this.#showsAll || entries.length <= WHOLE_LIST ? entries : entries.slice(0, WHOLE_LIST / 2);
    const rows = Math.max(FEWEST_ROWS, Math.floor(STEP_ROWS / shown.length));
    for (const entry of shown) yield* show(entry, rows);
    if (shown === entries) return;
    this.isFolded = true;
    yield* note(`… and ${countOf(entries.length - shown.length, "more", "more")}`);
  }

  *#firstRows(rows: Iterable<string>, most: number): Generator<string> {
    let count = 0;
    for (const row of rows) {
      if (!this.#showsAll && count++ === most) {
        this.isFolded = true;
        return yield* note("  … and more lines");
      }
      yield row;
    }
  }

  #files(changes: FileChange[]): Generator<string> {
    return this.#list(changes, (change, rows) => this.#file(change, rows));
  }

  *#file(change: FileChange, rows: number): Generator<string> {
    yield* wrapped(describeFile(change), { margin: `${INDENT}${CHANGE_MARKS[change.change]} ` });
    if (change.diff) yield* this.#firstRows(diffRows(change.diff, `${INDENT}  `), rows);
  }

  *#call(call: PendingCall, rows: number, isAlone: boolean): Generator<string> {
    const { summary, changes = [], includes = [] } = call;
    if (summary && !isAlone) yield* note(summary, String);
    if (needsItsCommand(call)) yield* this.#firstRows(commandRows(call), rows);
    const files = [...changes, ...includes];
    if (files.length === 1) yield* this.#file(files[0] as FileChange, rows);
    else yield* this.#files(files);
  }

  *step(group: PendingStep, description: string | undefined): Generator<string> {
    const { step, use, effect, calls } = group;
    const isAlone = calls.length === 1;
    const headline = (isAlone && calls[0]?.summary) || headlineOf(group, description);
    const margin = `  ${paint(effect, EFFECT_MARKS[effect])} `;
    yield* wrapped(headline, { margin, tint: color.bold });
    yield* note(`${step} · ${use}`);
    // A call that would leave every file as it is would only hide the others.
    const idle = calls.filter(({ changes, problem }) => changes?.length === 0 && problem === undefined);
    const active =
      idle.length === calls.length ? calls : calls.filter((call) => call.changes?.length !== 0 || call.problem);
    yield* this.#list(active, (call, rows) => this.#call(call, rows, isAlone));
    if (idle.length > 0) yield* note(`${countOf(idle.length, "call")} would change no file.`);
  }

  /** A section with a line for each distinct reason, which names the first call that it is about. */
  *reasons(heading: string, reasons: Map<string, PendingCall[]>, tint: (text: string) => string): Generator<string> {
    if (reasons.size === 0) return;
    yield* ["", `  ${tint(color.bold(heading))}`];
    yield* this.#list([...reasons], ([reason, calls]) => {
      const others = calls.length > 1 ? ` and ${countOf(calls.length - 1, "other")}` : "";
      return wrapped(`${calls[0]?.step}${others}: ${reason}`, { margin: `${INDENT}${tint("·")} ` });
    });
  }
}

/** A command, or a request with its body. Its further lines carry a bar. */
function* commandRows({ action, summary }: PendingCall): Generator<string> {
  const bar = `${INDENT}${color.dim("┊")} `;
  let margin = `${INDENT}${color.dim("·")} `;
  for (const line of action.split("\n")) {
    yield* wrapped(line, { margin, tint: summary ? color.dim : undefined });
    margin = bar;
  }
}

function callsByConsent(pending: PendingCall[]): Map<string, PendingCall[]> {
  const asking = pending.flatMap((call) => (call.asks ?? []).map((reason) => ({ ...call, problem: reason })));
  return groupByReason(asking, "problem");
}

export interface PreviewOptions {
  lookup: Lookup;
  /** Folds nothing. */
  all?: boolean;
}

export type Previewed = Pick<Job, "cwd" | "pending" | "later">;

export function showPreview({ cwd, pending = [], later = [] }: Previewed, { lookup, all = false }: PreviewOptions) {
  const text = new PreviewText(all);
  const closing = [`${totalOf(pending)}.`, ...warningsOf(pending, later)].join(" ");
  const rows = [
    ...wrapped(`of the changes in ${cwd}`, { margin: `${color.bold("Preview")} ` }),
    ...groupByStep(pending).flatMap((group) => ["", ...text.step(group, lookup(group.use)?.description)]),
    ...text.reasons("Would fail", groupByReason(pending, "problem"), color.red),
    ...text.reasons("Approving also allows", callsByConsent(pending), color.yellow),
    ...text.reasons("Cannot be undone", groupByReason(pending, "irreversible"), color.yellow),
    ...(later.length > 0 ? ["", `  ${color.bold(LATER_HEADING)}`, ...note(later.join(", "), String)] : []),
    "",
    ...wrapped(closing, { margin: `${color.bold("In all:")} `, nextMargin: " ".repeat("In all: ".length) }),
  ];
  return { text: rows.join("\n"), isFolded: text.isFolded };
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
