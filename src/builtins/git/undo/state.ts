// Reads how a repository stands. Nothing here reads a working file's content, so no filter can start.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CallFailure } from "../../../core/call-failure.ts";
import { realPath } from "../../../home/paths.ts";
import { recordsOf } from "../repository.ts";
import { type GitCaller, readGit, tryGit } from "../run.ts";
import type { Head, IndexEntry, Location } from "./change.ts";

/** The files by which git knows that it is in the middle of something. */
const OPERATIONS = {
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  sequencer: "a cherry-pick or revert",
};

export const readIfThere = (file: string): Buffer => (existsSync(file) ? readFileSync(file) : Buffer.alloc(0));

export const linesOf = (output: Buffer): string[] => output.toString().split("\n").filter(Boolean);

/** The id of the empty blob or tree, in the hash that the `sample` id is of. */
export const emptyObject = (type: "blob" | "tree", sample: string): string =>
  createHash(sample.length === 40 ? "sha1" : "sha256")
    .update(`${type} 0\0`)
    .digest("hex");

export async function locate(call: GitCaller, folder: string): Promise<Location> {
  const cwd = realPath(folder);
  const questions = ["--git-dir", "--git-common-dir", "--git-path", "index", "--show-cdup"];
  const answers = linesOf(await readGit(call, ["rev-parse", ...questions], { cwd }));
  const [gitDir = "", commonDir = "", indexFile = "", root = cwd] = answers.map((path) => realPath(resolve(cwd, path)));
  if (!existsSync(join(gitDir, "HEAD"))) throw new CallFailure(`Cannot tell where the repository of ${cwd} is.`);
  return { root, gitDir, commonDir, indexFile };
}

/** Such as "a merge", if one is in progress. */
export const operationInProgress = ({ gitDir }: Location): string | undefined =>
  Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitDir, file)))?.[1];

export async function readHead(call: GitCaller, { root }: Pick<Location, "root">): Promise<Head> {
  const both = await tryGit(call, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"], { cwd: root });
  const [commit = null, name = null] = linesOf(both.stdout);
  if (both.succeeded) return { commit, branch: name === "HEAD" ? null : name };
  const [unborn = null] = linesOf(await readGit(call, ["symbolic-ref", "HEAD"], { cwd: root }));
  return { commit: null, branch: unborn };
}

/** The same, but with no process where HEAD's branch is a plain file, as it is after any commit. */
export async function readHeadQuickly(call: GitCaller, location: Location): Promise<Head> {
  const branch = /^ref: (refs\/heads\/.+)\n$/.exec(readIfThere(join(location.gitDir, "HEAD")).toString())?.[1];
  const commit = branch && /^([0-9a-f]{40,64})\n$/.exec(readIfThere(join(location.commonDir, branch)).toString())?.[1];
  return branch && commit ? { branch, commit } : readHead(call, location);
}

/** What a ref with this full name points to, or null if there is none. */
export async function readRef(call: GitCaller, { root }: Location, name: string): Promise<string | null> {
  const { stdout } = await tryGit(call, ["show-ref", "--verify", "--hash", name], { cwd: root });
  return linesOf(stdout)[0] ?? null;
}

/** The stashes, newest first. */
export async function readStashes(call: GitCaller, { root }: Location) {
  const command = [
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--format=%H %gs",
    "--ignore-missing",
    "refs/stash",
    "--",
  ];
  const lines = linesOf(await readGit(call, command, { cwd: root }));
  return lines.map((line) => ({
    commit: line.slice(0, line.indexOf(" ")),
    message: line.slice(line.indexOf(" ") + 1),
  }));
}

/** A branch's own section of the repository's settings. */
export async function readBranchSettings(call: GitCaller, { root }: Location, branch: string) {
  const records = recordsOf(await readGit(call, ["config", "--local", "--list", "-z"], { cwd: root }));
  return records.flatMap((record): [string, string][] => {
    const [key = "", ...value] = record.split("\n");
    const section = key.slice(0, key.lastIndexOf("."));
    // A key with no value means true.
    return section === `branch.${branch}` ? [[key, value.length > 0 ? value.join("\n") : "true"]] : [];
  });
}

export function parseEntry(entry: IndexEntry) {
  return (entry ? entry.split("\n") : []).map((line) => {
    const [tag = "", mode = "", object = "", stage = "", intent] = line.split(" ");
    const flags = { skipsWorktree: /s/i.test(tag), isAssumedUnchanged: /[a-z]/.test(tag), isIntent: Boolean(intent) };
    return { mode, object, stage, ...flags };
  });
}

/** Every entry of the index, by its path from the root. */
export async function readIndex(call: GitCaller, { root, indexFile }: Location): Promise<Map<string, IndexEntry>> {
  const options = { cwd: root, env: { GIT_INDEX_FILE: indexFile } };
  const entries = new Map<string, IndexEntry>();
  const emptyFiles: string[] = [];
  let emptyBlob: string | undefined;
  for (const record of recordsOf(await readGit(call, ["ls-files", "-z", "-v", "--stage"], options))) {
    const tab = record.indexOf("\t");
    const [line, path] = [record.slice(0, tab), record.slice(tab + 1)];
    const earlierStages = entries.get(path);
    entries.set(path, earlierStages ? `${earlierStages}\n${line}` : line);
    emptyBlob ??= emptyObject("blob", line.split(" ")[2] ?? "");
    if (line.endsWith(`${emptyBlob} 0`)) emptyFiles.push(path);
  }
  if (!emptyBlob || emptyFiles.length === 0) return entries;

  // An intent to add is listed just like an empty file. Only a comparison tells them apart, by leaving it out.
  const comparison = ["diff-index", "--cached", "--ita-invisible-in-index", "--ignore-submodules=none", "--name-only"];
  const added = new Set(recordsOf(await readGit(call, [...comparison, "-z", emptyObject("tree", emptyBlob)], options)));
  for (const path of emptyFiles) if (!added.has(path)) entries.set(path, `${entries.get(path)} intent`);
  return entries;
}

/** The same, but not listed again if the file is as this job's last git step left it. Callers must not change it. */
export async function readIndexQuickly(call: GitCaller, location: Location): Promise<Map<string, IndexEntry>> {
  const last = await call.session.shared("git index", () => ({ bytes: Buffer.alloc(0), entries: new Map() }));
  const bytes = readIfThere(location.indexFile);
  if (!bytes.equals(last.bytes)) Object.assign(last, { bytes, entries: await readIndex(call, location) });
  return last.entries;
}

/** The paths that differ between two commits. `from` is `MODE OBJECT` in the first, or empty if it lacks the path. */
export async function differences(call: GitCaller, { root }: Location, from: string | null, to: string | null) {
  if (from === to) return [];
  const trees = [from, to].map((commit) => commit ?? emptyObject("tree", from ?? to ?? ""));
  const command = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", ...trees];
  const records = recordsOf(await readGit(call, command, { cwd: root }));
  const rows = [];
  for (let index = 0; index < records.length; index += 2) {
    const [summary = "", path = ""] = records.slice(index, index + 2);
    const [mode, otherMode, object, , status] = summary.slice(1).split(" ");
    rows.push({
      path,
      from: status === "A" ? "" : `${mode} ${object}`,
      isSubmodule: [mode, otherMode].includes("160000"),
    });
  }
  return rows;
}
