// Puts entries back into the index, all or none. They go into a copy, which then replaces the index in the way that
// git itself does it: by way of index.lock.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { CallFailure } from "../../../core/call-failure.ts";
import { osPath } from "../../../home/file-names.ts";
import { blockFilters } from "../filters.ts";
import { listPaths, toRecords } from "../repository.ts";
import { type GitCaller, readGit } from "../run.ts";
import type { IndexEdit, Location } from "./change.ts";
import { parseEntry, readIfThere, readIndex } from "./state.ts";

const changedMeanwhile = (what: string) =>
  new CallFailure(`The index was left as it is, because ${what}.`, { suggestion: "Run the undo again." });

export function copyIndex(indexFile: string, copy: string) {
  const stats = fs.statSync(indexFile, { throwIfNoEntry: false });
  const original = readIfThere(indexFile);
  if (stats) {
    fs.writeFileSync(copy, original);
    // git looks again at the files that are as new as its index, so a copy that seemed newer could hide an edit.
    fs.utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
  }
  return { original, stats };
}

export async function writeIndex(call: GitCaller, location: Location, edit: IndexEdit): Promise<void> {
  const scratch = fs.mkdtempSync(join(tmpdir(), "behest-index-"));
  try {
    const draft = { ...location, indexFile: join(scratch, "index") };
    const { original, stats } = copyIndex(location.indexFile, draft.indexFile);
    await editDraft(call, draft, edit, join(scratch, "placeholders"));
    replaceIndex(location.indexFile, original, draft.indexFile, stats);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function editDraft(call: GitCaller, draft: Location, { entries }: IndexEdit, placeholders: string) {
  const expected = await readIndex(call, draft);
  const currentOf = (path: string) => expected.get(path) ?? "";
  const due = entries.filter(({ path, to }) => currentOf(path) !== to);
  const restaged = due.filter(({ path, from }) => currentOf(path) !== from).map(({ path }) => path);
  if (restaged.length > 0) throw changedMeanwhile(`${listPaths(restaged)} has just been staged`);

  const filters = await blockFilters(call, draft);
  const git = async (command: string[], records: string[], cwd = draft.root) => {
    if (records.length === 0) return;
    const options = { cwd, env: { GIT_INDEX_FILE: draft.indexFile }, input: toRecords(records) };
    await readGit(call, [...filters.settings, ...command], options);
  };
  const wanted = due.flatMap(({ path, to }) => parseEntry(to).map((stage) => ({ ...stage, path })));
  const pathsWith = (flag: "isIntent" | "skipsWorktree" | "isAssumedUnchanged") =>
    wanted.filter((stage) => stage[flag]).map(({ path }) => path);

  // Mode 0 removes every stage of a path.
  const removals = due.flatMap(({ path, from }) => parseEntry(from).map(({ object }) => `0 ${object} 0\t${path}`));
  const staged = wanted.filter(({ isIntent }) => !isIntent);
  const additions = staged.map(({ mode, object, stage, path }) => `${mode} ${object} ${stage}\t${path}`);
  await git(["update-index", "-z", "--index-info"], [...removals, ...additions]);

  // Only `git add` can note an intent, and it needs a file. The real one may be gone, so it is shown stand-ins.
  for (const { path, mode, isIntent } of wanted) if (isIntent) makePlaceholder(join(placeholders, path), mode);
  const elsewhere = [`--git-dir=${draft.gitDir}`, "--work-tree=.", "--literal-pathspecs"];
  const plainTree = ["-c", "core.fileMode=true", "-c", "core.sparseCheckout=false"];
  const intend = ["add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git([...elsewhere, ...plainTree, ...intend], pathsWith("isIntent"), placeholders);

  await git(["update-index", "--skip-worktree", "-z", "--stdin"], pathsWith("skipsWorktree"));
  await git(["update-index", "--assume-unchanged", "-z", "--stdin"], pathsWith("isAssumedUnchanged"));
  // The new entries have no sizes or times yet, and some of git's commands would take their files for changed.
  const refresh = ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"];
  await readGit(call, [...filters.settings, ...refresh], { cwd: draft.root, env: { GIT_INDEX_FILE: draft.indexFile } });

  // git drops an entry without a word if a file and a folder would have one name, so the result is compared.
  for (const { path, to } of due) expected.set(path, to);
  const built = await readIndex(call, draft);
  const wrong = [...expected.keys()].filter((path) => currentOf(path) !== (built.get(path) ?? ""));
  if (wrong.length > 0) {
    throw new CallFailure(`The index was left as it is, because ${listPaths(wrong)} could not be kept as staged.`, {
      suggestion: "Unstage it, and run the undo again.",
    });
  }
}

function makePlaceholder(path: string, mode: string): void {
  fs.mkdirSync(osPath(dirname(path)), { recursive: true });
  if (mode === "120000") fs.symlinkSync("nowhere", osPath(path));
  else fs.writeFileSync(osPath(path), "", { mode: mode === "100755" ? 0o700 : 0o600 });
}

/** It never waits while it has the lock, which a crash would leave behind. */
function replaceIndex(indexFile: string, original: Buffer, draftFile: string, stats: fs.Stats | undefined): void {
  const lock = `${indexFile}.lock`;
  const content = fs.readFileSync(draftFile);
  const descriptor = fs.openSync(lock, "wx");
  try {
    if (!readIfThere(indexFile).equals(original)) throw changedMeanwhile("another program has just written to it");
    fs.writeFileSync(descriptor, content);
    if (stats) {
      fs.fchmodSync(descriptor, stats.mode);
      fs.futimesSync(descriptor, stats.atime, Math.floor(stats.mtimeMs / 1000));
    }
    fs.renameSync(lock, indexFile);
  } catch (error) {
    fs.rmSync(lock);
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}
