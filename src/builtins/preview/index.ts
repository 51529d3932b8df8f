// Tells what a job's pending calls would do to files, without making them. Each built-in's own code runs, on a disk
// that keeps its changes in memory, so a preview cannot drift from what then happens. Start here.
//
//   memory-disk.ts, memory-reads.ts   that disk               tree.ts, bytes.ts   the files and content behind it
//   diffs.ts, unified-diff.ts         what is shown of text   snapshot.ts         what must not change before approval

import { toBehestError } from "../../core/errors.ts";
import { type Fields, toText, type Value } from "../../core/value.ts";
import type { Call } from "../../drivers/driver.ts";
import { FileSecrets } from "../../drivers/file-secrets.ts";
import type { Session } from "../../drivers/session.ts";
import { render } from "../../expression/template.ts";
import { expandPath, realPath } from "../../home/paths.ts";
import type { Capability } from "../../plan/capability.ts";
import { inputScope } from "../../plan/fill-templates.ts";
import { withFormat } from "../../plan/formatted-arguments.ts";
import type { CallForecast, FileChange } from "../../plan/preview.ts";
import { ROLLBACK } from "../../plan/step.ts";
import { typeAt } from "../files/disk.ts";
import { pathFrom } from "../files/inspect.ts";
import { pace } from "../files/pace.ts";
import { GitForecast } from "../git/forecast.ts";
import { RefForecast, type RefSnapshot, refsChangedSince } from "../git/ref-forecast.ts";
import { type GitSnapshot, gitChangedSince } from "../git/uncommitted.ts";
import { NOTERS } from "../git/undo/note.ts";
import { CHANGES_FILES, runBuiltin } from "../index.ts";
import { KeepForecast } from "../undo/bounds.ts";
import type { UndoForecast } from "../undo/forecast.ts";
import { MemoryBudget } from "./bytes.ts";
import { Diffs } from "./diffs.ts";
import { MemoryDisk, type NotedChange } from "./memory-disk.ts";
import { changedOnDisk, type DiskSnapshot, DiskWatch } from "./snapshot.ts";
import { Tree } from "./tree.ts";
import { makesUnknownChanges } from "./unknown-changes.ts";

/** How the files that a job depends on stood at its preview. It is plain JSON, and holds none of their content. */
export type FileSnapshot = Fields;

const NO_UNDO = "behest has no way to take this kind of call back, and the step has no `undo`";
const MAY_DIFFER = "An earlier step may change these files first, so the outcome may differ.";

/** Makes a call's changes, on the `disk` that it is given. */
export type DiskWork = (call: Call & { disk: MemoryDisk }) => Promise<Value>;

interface ForecastOptions {
  /** The step has an `undo` written. */
  hasUndo?: boolean;
  /** Takes the place of the built-in's own code. */
  work?: DiskWork;
}

export class JobForecast {
  readonly #session: Session;
  readonly #signal: AbortSignal;
  readonly #realCwd: string;
  readonly #watch = new DiskWatch();
  readonly #budget = new MemoryBudget();
  readonly #tree: Tree;
  readonly #diffs: Diffs;
  readonly #keeping: KeepForecast;
  readonly #git: GitForecast;
  readonly #refs: RefForecast;
  #undo: UndoForecast | undefined;
  #followsChanges = false;
  #followsUnknownChanges = false;

  /** With the job's id, the copies that it has already kept count towards the bound on them. */
  constructor(session: Session, { jobId, signal }: { jobId?: string; signal?: AbortSignal } = {}) {
    this.#session = session;
    this.#signal = signal ?? new AbortController().signal;
    this.#realCwd = realPath(session.cwd);
    this.#tree = new Tree(this.#watch, realPath(session.home.path));
    this.#diffs = new Diffs(session.secrets);
    this.#keeping = new KeepForecast(session, jobId);
    this.#git = new GitForecast(session);
    this.#refs = new RefForecast(session);
    // A diff shows lines that no step asked to read, and they may repeat a key from the project's .env.
    new FileSecrets(session.secrets, session.cwd).learnProject();
  }

  /**
   * Call it once for each pending call that the guard allows, one at a time and in the order in which they will run.
   * `args` are those that `prepareArguments` gives.
   * It does not throw for a call that would fail. Diffs and problems are redacted, and paths are as they are.
   */
  async forecast(capability: Capability, args: Fields, options: ForecastOptions = {}): Promise<CallForecast> {
    await pace(this.#signal);
    const { hasUndo, work = CHANGES_FILES.has(capability.builtin ?? "") ? runBuiltin : undefined } = options;
    let forecast: CallForecast;
    try {
      const own = await (work ? this.#runInMemory(capability, args, work) : this.#forecastOther(capability, args));
      const ofGit = await this.#git.forecast(capability, args, own.changes);
      forecast = { ...own, ...ofGit, ...(await this.#refs.forecast(capability, args)) };
    } catch (error) {
      this.#signal.throwIfAborted();
      forecast = { problem: toBehestError(error, "integration_error").message };
    }
    // git is asked about the real repository, which has none of the earlier calls' changes yet.
    const isGitBehind = capability.id.startsWith("git.") && this.#followsChanges;
    const mayDiffer = work && !forecast.uncertain && (this.#followsUnknownChanges || isGitBehind);
    if (mayDiffer) forecast = this.#asUncertain(forecast, capability, args);
    this.#followsChanges ||= capability.effect !== "read" && capability.id !== "git.restore";
    this.#followsUnknownChanges ||= makesUnknownChanges(capability, args);
    for (const field of ["problem", "summary", "uncertain"] as const) {
      if (forecast[field]) forecast[field] = this.#session.secrets.redact(forecast[field]);
    }
    if (hasUndo) delete forecast.irreversible;
    return forecast;
  }

  /** Call it, in its turn, for a step that may change files and whose arguments are not known yet. */
  noteUnknownChanges(): void {
    this.#followsUnknownChanges = true;
    this.#git.noteUnknownChanges();
    this.#refs.noteUnknownChanges();
  }

  async snapshot(): Promise<FileSnapshot> {
    const git = await this.#git.snapshot();
    const refs = this.#refs.snapshot();
    return { disk: await this.#watch.snapshot(this.#signal), ...(git && { git }), ...(refs && { refs }) };
  }

  /** The call may meet other files than it did here, so neither its failure nor its changing nothing is a fact. */
  #asUncertain({ changes, problem, irreversible }: CallForecast, capability: Capability, args: Fields): CallForecast {
    const uncertain = problem && !changes ? `${MAY_DIFFER} If they stay as they are: ${problem}` : MAY_DIFFER;
    const forecast: CallForecast = { uncertain, ...(irreversible && { irreversible }) };
    if (changes?.length) forecast.changes = changes;
    else if (capability.builtin === "fs.remove") {
      const path = expandPath(String(args.path), this.#realCwd);
      forecast.changes = [{ path: pathFrom(this.#realCwd, path), change: "deleted" }];
    }
    return forecast;
  }

  #newDisk(): MemoryDisk {
    return new MemoryDisk(this.#tree, this.#session.guard, this.#budget);
  }

  async #runInMemory(capability: Capability, args: Fields, work: DiskWork): Promise<CallForecast> {
    const disk = this.#newDisk();
    const call = { capability, args, session: this.#session, signal: this.#signal, log: () => {}, disk };
    const output = await work(call);
    if (disk.hasUnknownChanges) {
      this.noteUnknownChanges();
      return { uncertain: "Its files will be known only when the job runs." };
    }
    const changes: FileChange[] = [];
    let irreversible: string | undefined;
    for (const noted of disk.changes) {
      changes.push(await this.#shown(noted));
      irreversible ??= this.#keeping.wouldKeep(noted.lostBytes || 0);
    }
    // The output is right only if the call had all the content that it works on.
    const isOutputKnown = changes.every(({ bytes }) => bytes !== undefined);
    const problem = isOutputKnown && unmetExpectation(capability, args, output);
    return { changes, ...(problem && { problem }), ...(irreversible && { irreversible }) };
  }

  /** What a program or a server does to files is not known, but those that it is given must stay as they are. */
  async #forecastOther(capability: Capability, args: Fields): Promise<CallForecast> {
    // What a handler's rollback takes back is worked out only when it runs.
    if (capability.builtin === ROLLBACK) {
      this.noteUnknownChanges();
      return { uncertain: "It takes back what this job has changed." };
    }
    if (capability.builtin?.startsWith("undo.")) {
      this.#undo ??= new (await import("../undo/forecast.ts")).UndoForecast(this.#session, this.#keeping);
      return this.#undo.forecast(args, this.#signal);
    }
    if (capability.effect === "read") return {};
    const disk = this.#newDisk();
    if (capability.builtin === "tasks.run") {
      const { forecastTask } = await import("../tasks/forecast.ts");
      return { ...forecastTask(this.#session, args, disk), irreversible: NO_UNDO };
    }
    for (const path of withFormat(capability.inputs, args, "path")) typeAt(disk, this.#session.guard.path(path));
    const isRecordedByGit = capability.origin.layer === "bundled" && Object.hasOwn(NOTERS, capability.id);
    const irreversible = isRecordedByGit ? this.#keeping.wouldKeep(0) : NO_UNDO;
    return irreversible ? { irreversible } : {};
  }

  async #shown(noted: NotedChange): Promise<FileChange> {
    const { change, to, bytes, files } = noted;
    const shown: FileChange = { path: pathFrom(this.#realCwd, noted.path), change };
    if (to !== undefined) shown.to = pathFrom(this.#realCwd, to);
    if (Number.isFinite(bytes)) shown.bytes = bytes;
    if (files !== undefined) shown.files = files;
    if (noted.mode) shown.mode = noted.mode;
    if (noted.link !== undefined) shown.link = noted.link;
    const diff = await this.#diffs.of(noted, shown.path);
    if (diff !== undefined) shown.diff = diff;
    return shown;
  }
}

/** A manifest's `expect` can fail a call for its output, as that of text.replace does if nothing matches. */
function unmetExpectation(capability: Capability, args: Fields, output: Value): string | undefined {
  const { expect, select } = capability;
  if (!expect || select !== undefined) return undefined;
  const scope = { inputs: inputScope(capability, args), output };
  return render(expect.condition, scope) ? undefined : toText(render(expect.message, scope));
}

/** The absolute paths that are no longer as they were at the preview. The session is the job's, for asking git. */
export async function changedSince(snapshot: FileSnapshot, session: Session): Promise<string[]> {
  const { disk, git, refs } = snapshot as { disk: DiskSnapshot; git?: GitSnapshot; refs?: RefSnapshot };
  const inGit = git ? await gitChangedSince(session, git) : [];
  const moved = refs ? await refsChangedSince(session, refs) : [];
  return [...new Set([...(await changedOnDisk(disk)), ...inGit, ...moved])];
}
