// A pull is a plan of these steps, in capabilities/git.yaml. Its changes can be known only once it has fetched, so the
// merge is a step of its own, which is given the very commit that its preview showed.
import { CallFailure } from "../../core/call-failure.ts";
import type { Call } from "../../drivers/driver.ts";
import { countOf } from "../../plan/preview-wording.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { checkRemoteHost } from "./remotes.ts";
import { rewrite } from "./rewrite/index.ts";
import { mergeCommits, refuseStaged, refuseUncommitted } from "./rewrite/merging.ts";
import { readGit, tryGit } from "./run.ts";
import { shortId, shortName } from "./undo/change.ts";
import { keepingUndo } from "./undo/record.ts";
import { linesOf, readHead } from "./undo/state.ts";
import { writeWithGit } from "./write.ts";

const readLines = async (call: CallWith, ...args: string[]) => linesOf(await readGit(call, args));

/** The current branch, and the remote and the ref of its upstream. Each is empty if there is none. */
async function readTracking(call: CallWith) {
  const { branch } = await readHead(call, { root: call.session.cwd });
  const [line = ""] = branch
    ? await readLines(call, "for-each-ref", "--format=%(upstream:remotename) %(upstream)", branch)
    : [];
  const [remote = "", upstream = ""] = line.split(" ");
  return { branch: shortName(branch ?? ""), remote, upstream };
}

/** The remote that a call names, or else the current branch's, or else origin, or else the only one. */
async function chooseRemote(call: CallWith<{ remote?: string }>): Promise<string> {
  const remotes = await readLines(call, "remote");
  const { remote: named } = call.args;
  const wanted = named ? [named] : [(await readTracking(call)).remote, "origin", remotes.length === 1 && remotes[0]];
  const remote = remotes.length > 0 && wanted.find((name) => name && remotes.includes(name));
  if (remote) return remote;
  if (remotes.length === 0)
    throw new CallFailure("This repository has no remote.", { suggestion: "Add one with `git remote add`." });
  const message = named
    ? `There is no remote called ${named}.`
    : "This branch follows no remote, and there are several.";
  throw new CallFailure(message, { suggestion: `Set \`remote\` to ${remotes.join(" or ")}.` });
}

async function readFetchedRefs(call: CallWith): Promise<Map<string, string>> {
  const format = "--format=%(if)%(symref)%(then)%(else)%(refname) %(objectname)%(end)";
  const lines = await readLines(call, "for-each-ref", format, "refs/remotes", "refs/tags");
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

export async function fetch(call: BuiltinCall<"git.fetch">) {
  const remote = await chooseRemote(call);
  const [url = ""] = await readLines(call, "remote", "get-url", "--", remote);
  checkRemoteHost(call.session, url);
  const before = await readFetchedRefs(call);
  // The user's own tags are never pruned, whatever their settings say.
  const options = ["--no-prune-tags", "--no-recurse-submodules", ...(call.args.prune ? ["--prune"] : [])];
  const advice = "Check the remote's address, and that git can sign in there without asking.";
  await keepingUndo(call as Call, () => writeWithGit(call, ["fetch", ...options, "--", remote], { advice }));
  const after = await readFetchedRefs(call);
  const moved = [...new Set([...before.keys(), ...after.keys()])].filter((ref) => before.get(ref) !== after.get(ref));
  const shown = (object: string | undefined) => (object ? shortId(object) : null);
  return moved.map((ref) => ({ ref: shortName(ref), from: shown(before.get(ref)), to: shown(after.get(ref)) }));
}

/** The remote's branch that a pull takes, as it was last fetched. */
export async function upstream(call: BuiltinCall<"git.upstream">) {
  const tracking = await readTracking(call);
  if (!tracking.branch)
    throw new CallFailure("No branch is checked out.", { suggestion: "Switch to the branch to pull into." });
  const remote = await chooseRemote(call);
  const isFollowed = !call.args.branch && tracking.remote === remote;
  if (!isFollowed && !call.args.branch && !call.args.remote) {
    throw new CallFailure(`The branch ${tracking.branch} follows no branch of a remote.`, {
      suggestion: `Name one: \`behest git pull --remote ${remote} --branch ${tracking.branch}\`.`,
    });
  }
  const ref = isFollowed ? tracking.upstream : `refs/remotes/${remote}/${call.args.branch ?? tracking.branch}`;
  const [commit = null] = linesOf((await tryGit(call, ["show-ref", "--verify", "--hash", ref])).stdout);
  const [behind = 0] = commit
    ? await readLines(call, "rev-list", "--count", "--ignore-missing", commit, "^HEAD", "--")
    : [];
  return { remote, name: shortName(ref), commit, behind: Number(behind) };
}

export async function merge(call: BuiltinCall<"git.merge">) {
  const { name, commit: wanted, allow_merge } = call.args;
  const purpose = { subject: `Pulling ${name}`, byHand: `git merge ${name}` };
  const files = await rewrite(call, async (scratch) => {
    if (!wanted)
      throw new CallFailure(`There is no branch ${name}.`, {
        suggestion: "`behest git branches --remote` lists them.",
      });
    const [head, commit] = [await scratch.find("HEAD"), await scratch.commitOf(wanted)];
    const ahead = head ? Number(await scratch.git(["rev-list", "--count", head, `^${commit}`, "--"])) : 0;
    let tree = commit;
    if (head && ahead > 0) {
      if (!allow_merge) throw diverged(name, ahead);
      tree = await mergeCommits(scratch, head, commit, purpose);
      await refuseStaged(scratch, head, `${purpose.subject} makes a commit`);
    }
    const start = head ?? (await scratch.emptyTree());
    const targets = await scratch.compare("diff-tree", tree, start);
    await refuseUncommitted(scratch, start, targets, purpose);
    const way = ahead > 0 ? ["--no-ff", "--commit", `--message=Merge ${name}`] : ["--ff-only"];
    return { targets, command: ["merge", "--no-edit", "--no-squash", "--no-autostash", "--no-stat", ...way, commit] };
  });
  return { files };
}

const diverged = (name: string, ahead: number) =>
  new CallFailure(
    `${name} has new commits, and this branch has ${countOf(ahead, "commit")} of its own. They could be merged or rebased.`,
    {
      suggestion: `Nothing was changed. Pull with \`merge\` to merge them, or run \`git rebase ${name}\` yourself.`,
    },
  );
