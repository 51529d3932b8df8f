// The rows in which a preview, or an undo, lists calls and files. Long lists fold.

import type { Effect } from "../../plan/effect.ts";
import type { FileChange, PendingCall } from "../../plan/preview.ts";
import {
  countOf,
  groupByReason,
  headlineOf,
  modeOrLinkOf,
  type PendingStep,
  showSize,
} from "../../plan/preview-wording.ts";
import { diffRows } from "./file-diff.ts";
import { color, EFFECT_MARKS, paint } from "./text.ts";
import { wrapped } from "./wrap.ts";

export interface FoldedText {
  text: string;
  isFolded: boolean;
}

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
function describeFile(change: FileChange): string {
  const { path, to, bytes, files, diff } = change;
  const name = (entry: string) => (files === undefined || entry.endsWith("/") ? entry : `${entry}/`);
  if (to !== undefined) return `${name(path)} → ${name(to)}`;
  const detail = modeOrLinkOf(change);
  if (detail) return `${name(path)}  (${detail})`;
  if (files === 0 || diff?.includes("\n@@")) return name(path);
  const facts = [files !== undefined && countOf(files, "file"), bytes !== undefined && showSize(bytes)].filter(Boolean);
  return facts.length > 0 ? `${name(path)}  (${facts.join(", ")})` : name(path);
}

export const note = (text: string, tint = color.dim) =>
  wrapped(text, { margin: INDENT, nextMargin: `${INDENT}  `, tint });

export const headlineRows = (effect: Effect, headline: string) =>
  wrapped(headline, { margin: `  ${paint(effect, EFFECT_MARKS[effect])} `, tint: color.bold });

export class CallList {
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

  files(changes: FileChange[]): Generator<string> {
    return this.#list(changes, (change, rows) => this.#file(change, rows));
  }

  *#file(change: FileChange, rows: number): Generator<string> {
    yield* wrapped(describeFile(change), { margin: `${INDENT}${CHANGE_MARKS[change.change]} ` });
    if (change.diff) yield* this.#firstRows(diffRows(change.diff, `${INDENT}  `), rows);
  }

  *#call(call: PendingCall, rows: number, isAlone: boolean): Generator<string> {
    const { summary, changes = [], includes = [], commits = [] } = call;
    if (summary && !isAlone) yield* note(summary, String);
    if (needsItsCommand(call)) yield* this.#firstRows(commandRows(call), rows);
    yield* this.#list(commits, (commit) => note(`  ${commit}`, String));
    const files = [...changes, ...includes];
    if (files.length === 1) yield* this.#file(files[0] as FileChange, rows);
    else yield* this.files(files);
  }

  calls(calls: PendingCall[]): Generator<string> {
    return this.#list(calls, (call, rows) => this.#call(call, rows, false));
  }

  *step(group: PendingStep, description: string | undefined): Generator<string> {
    const { step, use, effect, calls } = group;
    const isAlone = calls.length === 1;
    const headline = (isAlone && calls[0]?.summary) || headlineOf(group, description);
    yield* headlineRows(effect, headline);
    yield* note(`${step} · ${use}`);
    yield* this.#list([...groupByReason(calls, "uncertain").keys()], (reason) => note(reason, color.yellow));
    // A call that would leave every file as it is would only hide the others.
    const idle = calls.filter(({ changes, problem }) => changes?.length === 0 && problem === undefined);
    const active =
      idle.length === calls.length ? calls : calls.filter((call) => call.changes?.length !== 0 || call.problem);
    yield* this.#list(active, (call, rows) => this.#call(call, rows, isAlone));
    if (idle.length > 0) yield* note(`${countOf(idle.length, "call")} would change no file.`);
  }

  /** A section with a line for each distinct reason, which names the first call that it is about. */
  *reasons(
    heading: string,
    reasons: Map<string, { step: string }[]>,
    tint: (text: string) => string,
  ): Generator<string> {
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
