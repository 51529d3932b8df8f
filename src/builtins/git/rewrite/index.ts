// The git steps that rewrite working files: restore, stash, revert and merge. Start here.
//
// Each first works out, in a scratch copy of the repository (scratch.ts), which files git will touch and what they will
// hold. A preview writes that to its disk in memory (show.ts). A real call keeps those files for undo (keep-files.ts),
// and then lets git itself do the work, with the repository's hooks and filters.
import { join, relative } from "node:path";
import { CallFailure } from "../../../core/call-failure.ts";
import { toBehestError } from "../../../core/errors.ts";
import type { Call } from "../../../drivers/driver.ts";
import { realPath } from "../../../home/paths.ts";
import type { CallWith } from "../../builtin.ts";
import type { Disk } from "../../files/disk.ts";
import { protectTilde } from "../../files/inspect.ts";
import { checkPaths } from "../../undo/access.ts";
import { listPaths } from "../repository.ts";
import { tryGit } from "../run.ts";
import type { Location, WrittenFile } from "../undo/change.ts";
import { keepingUndo, unstoppable } from "../undo/record.ts";
import { locate, operationInProgress } from "../undo/state.ts";
import { writeWithGit } from "../write.ts";
import { keepingFiles } from "./keep-files.ts";
import { Scratch, type Targets } from "./scratch.ts";
import { showOnDisk } from "./show.ts";

export interface Rewrite {
  /** The working files that git may touch. */
  targets: Targets;
  /** git's arguments. Without it, there is nothing to do. */
  command?: string[];
  stdin?: Buffer;
}

type Prepare = (scratch: Scratch) => Promise<Rewrite>;

/** Gives the files that were changed, from the working folder. */
export async function rewrite(call: CallWith & { disk?: Disk }, prepare: Prepare): Promise<string[]> {
  const location = await locate(call, call.session.cwd);
  const { disk } = call;
  if (disk) {
    await withRewrite(call, location, prepare, ({ targets }, scratch) => showOnDisk(call, disk, scratch, targets));
    return [];
  }
  const changed = await keepingUndo(call as Call, async (written) =>
    carryOut(call as Call, location, await withRewrite(call, location, prepare, (prepared) => prepared), written),
  );
  const cwd = realPath(call.session.cwd);
  return changed.map((path) => protectTilde(relative(cwd, path)));
}

async function withRewrite<Result>(
  call: CallWith & { disk?: Disk },
  location: Location,
  prepare: Prepare,
  use: (prepared: Rewrite, scratch: Scratch) => Result | Promise<Result>,
): Promise<Result> {
  const suggestion = "Finish or abort that with git first; `git status` says how.";
  const operation = operationInProgress(location);
  if (operation) throw new CallFailure(`Nothing was changed, because ${operation} is in progress.`, { suggestion });
  const scratch = await Scratch.open(call, location, { isPreview: call.disk !== undefined });
  try {
    const unresolved = await scratch.unresolvedPaths();
    if (unresolved.length > 0) {
      throw new CallFailure(`Nothing was changed, because of the conflicts in ${listPaths(unresolved)}.`, {
        suggestion,
      });
    }
    const prepared = await prepare(scratch);
    const paths = [...prepared.targets.keys()].map((path) => join(location.root, path));
    checkPaths(call.session, paths);
    return await use(prepared, scratch);
  } finally {
    scratch.remove();
  }
}

async function carryOut(call: Call, location: Location, prepared: Rewrite, written: WrittenFile[]): Promise<string[]> {
  const { targets, command, stdin } = prepared;
  if (!command) return [];
  const { root } = location;
  const run = () => writeWithGit(call, command, { stdin }).then(() => undefined, putRight);

  /** A conflict that was not foreseen, or a hook that refused the commit, leaves git waiting for a person. */
  async function putRight(thrown: unknown) {
    const abort = () => tryGit(unstoppable(call), [command?.[0] ?? "", "--abort"], { cwd: root });
    const wasAborted = operationInProgress(location) !== undefined && (await abort()).succeeded;
    return { error: toBehestError(thrown, "integration_error"), wasAborted };
  }

  const { changed, result: failure } = await keepingFiles(call, { root, paths: [...targets.keys()], written }, run);
  if (!failure) return changed;
  const operation = operationInProgress(location);
  let suggestion = "It stopped half way, and has changed some files. `behest undo` takes that back.";
  if (operation) suggestion = `It has left ${operation} in progress; \`git status\` says how to finish or abort it.`;
  else if (failure.wasAborted) suggestion = "It was aborted, so the repository is as it was.";
  else if (changed.length === 0) suggestion = "No file was changed.";
  throw Object.assign(failure.error, { suggestion });
}
