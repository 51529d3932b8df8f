// Makes the plan that takes a job back, from the changes that its steps recorded and the `undo` calls that were written.

import { pace } from "../builtins/files/pace.ts";
import { SWITCHED_OFF } from "../builtins/undo/bounds.ts";
import { type Entry, isPathEntry } from "../builtins/undo/journal.ts";
import { Rehearsal } from "../builtins/undo/rehearsal.ts";
import { type Range, type Remainder, showRanges } from "../builtins/undo/selection.ts";
import type { UndoStore } from "../builtins/undo/store.ts";
import { describeChanges } from "../builtins/undo/wording.ts";
import type { Fields } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import { escapeTemplate } from "../expression/template.ts";
import type { Lookup } from "../plan/capability.ts";
import type { JobStep } from "../plan/job.ts";
import type { PlanDefinition } from "../plan/plan.ts";
import type { FileChange } from "../plan/preview.ts";
import { type Program, ROLLBACK, type StepDefinition } from "../plan/step.ts";
import { eachEvent } from "../store/job-events.ts";
import { rollbackTitle } from "../store/job-rollbacks.ts";
import type { JobRow } from "../store/jobs.ts";
import type { JobState } from "./job-state.ts";
import { outerPaths } from "./step-paths.ts";
import { type MadeUndo, undoDescription, undosMade, type WrittenUndo, writtenUndosOf } from "./written-undos.ts";

/** The built-ins that write down each change to a file before they make it. */
const RECORDS_FIRST = /^(fs|text|data|notes|undo)\.|^http\.download$/;
const NEVER_ABORTED = new AbortController().signal;

export interface JobToUndo {
  row: JobRow;
  plan: Program;
  state: JobState;
  /** Which of its steps are to be taken back, by their paths. By default all are. */
  covers?(path: string): boolean;
}

export interface Rollback {
  definition: PlanDefinition;
  /** What it does to files. */
  changes: FileChange[];
  /** What cannot be undone. */
  remaining: Remainder[];
  /** What later work is in the way of. The definition leaves it out. */
  blocked: Remainder[];
  /** Those of `remaining` that an earlier undo may or may not have taken back. */
  inDoubt: Remainder[];
  /** The paths of the steps that the definition takes back, wholly or in part. */
  takenBack: string[];
  /** Whether an earlier undo has taken some of the job back. */
  wasUndone: boolean;
}

/** The reverse plan: the latest change first, and each step waiting for the one before it. */
export async function rollbackOf(
  session: Session,
  store: UndoStore,
  lookup: Lookup,
  job: JobToUndo,
): Promise<Rollback> {
  const { row, plan, state, covers = () => true } = job;
  const { entries } = store.journal(row.id);
  const undos = writtenUndosOf(session, plan, state, covers);
  const made = undosMade(session.home, store, row);

  const finishes = new Map<string, number>();
  for (const event of eachEvent(session.home.db, row)) {
    if (event.type === "step.finished") finishes.set(event.step, event.seq);
  }
  const finishOf = (path: string) => finishes.get(path) ?? Number.POSITIVE_INFINITY;
  // The latest is last, and is taken first.
  const waitingUndos = undos.toSorted((a, b) => finishOf(a.path) - finishOf(b.path));
  const written = new Set(undos.map(({ path }) => path));
  const stepWithUndoFor = (path: string) => [path, ...outerPaths(path)].find((outer) => written.has(outer));

  const reverse = new ReversePlan(session, row.id);
  const addUndosSince = (finish: number) => {
    for (let undo = waitingUndos.at(-1); undo && finishOf(undo.path) >= finish; undo = waitingUndos.at(-1)) {
      reverse.addWritten(undo, made.get(undoDescription(undo.path)));
      waitingUndos.pop();
    }
  };
  for (const original of entries.toReversed()) {
    await pace(NEVER_ABORTED);
    addUndosSince(finishOf(original.step));
    const entry = store.entryInEffect(original);
    const stepWithUndo = stepWithUndoFor(original.step);
    if (!entry) continue;
    if (!covers(original.step)) reverse.leaveOut();
    else if (stepWithUndo === undefined) await reverse.addRecorded(original, entry);
    else reverse.leaveToWritten(entry, made.has(undoDescription(stepWithUndo)));
  }
  addUndosSince(0);

  const recordedSteps = new Set(entries.map(({ step }) => step));
  const remaining = [...state.steps.values()].flatMap((step) => {
    const isCovered = recordedSteps.has(step.id) || stepWithUndoFor(step.id) !== undefined;
    if (isCovered || !covers(step.id) || !mayHaveHadEffect(step, state)) return [];
    const reason = whyNotUndone(step, { row, store, lookup, hasJournal: entries.length > 0 });
    return reason ? { step: step.id, reason } : [];
  });
  const result = reverse.finish();
  const wasUndone = made.size > 0 || entries.some(({ undone }) => undone);
  return { ...result, remaining: [...remaining, ...result.remaining], wasUndone };
}

/** Only calls count, and not the `for_each` or the named plan around them. */
function mayHaveHadEffect({ id, use, status, attempts }: JobStep, state: JobState): boolean {
  if (attempts.length === 0 || use === ROLLBACK) return false;
  return status === "unknown" || (status === "succeeded" && state.definitionOf(id)?.effect !== "read");
}

/** Why a call with no `undo` and no record stays as it is. Nothing, if it is sure to have changed nothing. */
function whyNotUndone(
  { use = "", status }: JobStep,
  { row, store, lookup, hasJournal }: { row: JobRow; store: UndoStore; lookup: Lookup; hasJournal: boolean },
): string | undefined {
  const recordsFirst = RECORDS_FIRST.test(lookup(use)?.builtin ?? "");
  // A recent job with no journal was killed before it could begin one.
  const isRecent = Date.now() - Date.parse(row.started_at) < store.bounds.maxAgeMs;
  const wouldBeRecorded = recordsFirst && (hasJournal || (store.bounds.keep && row.engine === "local" && isRecent));
  if (status === "unknown") return wouldBeRecorded ? undefined : "it is not known whether it took effect";
  if (!recordsFirst) return "it names no undo";
  if (row.engine !== "local") return "it ran on Temporal, which keeps nothing for undo";
  return store.bounds.keep ? "its copies have been erased, or were never kept" : SWITCHED_OFF;
}

/** Gathers a reverse plan's steps in running order. Changes to files that follow one another share a step. */
class ReversePlan {
  readonly #job: string;
  readonly #rehearsal: Rehearsal;
  readonly #steps: StepDefinition[] = [];
  readonly #changes: FileChange[][] = [];
  readonly #staying = { lost: [] as Remainder[], blocked: [] as Remainder[] };
  readonly #inDoubt: Remainder[] = [];
  readonly #takenBack = new Set<string>();
  /** The numbers of the changes for the next `undo.files` step, the latest first. */
  #ranges: Range[] = [];
  /** Whether no change has been left out since the last range grew. */
  #canExtendRange = false;

  constructor(session: Session, job: string) {
    this.#job = job;
    this.#rehearsal = new Rehearsal(session);
  }

  addWritten({ path, use, args }: WrittenUndo, made: MadeUndo | undefined): void {
    if (made?.status === "succeeded") return;
    if (made) {
      const reason = `it is not known whether job ${made.job} undid it: see \`behest jobs resume ${made.job}\``;
      this.#inDoubt.push({ step: path, reason });
      return void this.#staying.lost.push({ step: path, reason });
    }
    this.#takenBack.add(path);
    this.#endFileStep();
    this.#addStep(path, { description: undoDescription(path), use, with: escapeTemplate(args) as Fields });
  }

  leaveOut(): void {
    this.#canExtendRange = false;
  }

  /** A written `undo` wins over what its step recorded. */
  leaveToWritten(entry: Entry, hasRun: boolean): void {
    this.#canExtendRange = false;
    if (!hasRun && isPathEntry(entry)) this.#rehearsal.assumeReversed(entry);
  }

  /** `entry` is the one that is in effect for the job's own `original`. */
  async addRecorded(original: Entry, entry: Entry): Promise<void> {
    const { step, number } = original;
    const { change } = entry;
    const obstacle = await this.#rehearsal.reverse(entry);
    if (!obstacle) this.#takenBack.add(step);
    if (obstacle) {
      this.#canExtendRange = false;
      this.#staying[obstacle.status].push({ step, reason: obstacle.reason });
    } else if (change.kind === "git") {
      this.#endFileStep();
      const args = { job: this.#job, changes: String(number) };
      this.#addStep(step, { description: change.description, use: "undo.git", with: args });
    } else {
      const range = this.#canExtendRange && this.#ranges.at(-1);
      if (range) range[0] = number;
      else this.#ranges.push([number, number]);
      this.#canExtendRange = true;
      const reason = this.#rehearsal.whatStaysOf(entry);
      if (reason) this.#staying.lost.push({ step, reason });
    }
  }

  finish(): Omit<Rollback, "wasUndone"> {
    this.#endFileStep();
    return {
      definition: { description: rollbackTitle(this.#job), steps: this.#steps },
      changes: this.#changes.flat(),
      remaining: this.#staying.lost.toReversed(),
      blocked: this.#staying.blocked,
      inDoubt: this.#inDoubt,
      takenBack: [...this.#takenBack],
    };
  }

  #endFileStep(): void {
    this.#canExtendRange = false;
    if (this.#ranges.length === 0) return;
    const changes = this.#rehearsal.takeChanges();
    const args = { job: this.#job, changes: showRanges(this.#ranges.toReversed()) };
    this.#addStep("files", { description: describeChanges(changes), use: "undo.files", with: args });
    this.#changes.push(changes);
    this.#ranges = [];
  }

  #addStep(name: string, step: Omit<StepDefinition, "id">): void {
    const id = `undo_${this.#steps.length + 1}_${name.replace(/\W+/g, "_").replace(/_$/, "")}`;
    const previous = this.#steps.at(-1);
    this.#steps.push({ id, ...step, ...(previous && { after: [previous.id] }) });
  }
}
