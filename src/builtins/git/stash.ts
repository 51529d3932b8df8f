import { CallFailure } from "../../core/call-failure.ts";
import type { BuiltinCall } from "../builtin.ts";
import { listPaths } from "./repository.ts";
import { rewrite } from "./rewrite/index.ts";
import { applyChange, refuseUncommitted } from "./rewrite/merging.ts";
import type { Scratch, Targets } from "./rewrite/scratch.ts";

export async function stash(call: BuiltinCall<"git.stash">) {
  const { message, include_untracked, allow_none } = call.args;
  const files = await rewrite(call, async (scratch) => {
    const head = await scratch.commitOf("HEAD");
    const [onDisk, staged, others] = await Promise.all([
      scratch.compare("diff-index", head),
      scratch.compare("diff-index", "--cached", head),
      scratch.list("ls-files", "-z", "--others", "--exclude-standard"),
    ]);
    await refuseIntentsToAdd(scratch);
    const changed = new Map([...staged, ...onDisk]);
    // A repository inside this one is listed as a folder, and git leaves it alone.
    const untracked = others.filter((path) => !path.endsWith("/") && !changed.has(path));
    if (include_untracked) for (const path of untracked) changed.set(path, "");
    else if (untracked.length > 0) {
      const names = listPaths(untracked.map((path) => scratch.outputPath(path)));
      call.log("notice", `Untracked files stay where they are, unless \`include_untracked\` is true: ${names}.`);
    }
    if (changed.size === 0 && allow_none) return { targets: changed };
    // git would succeed, and a later step would then bring back some older stash.
    if (changed.size === 0) {
      throw new CallFailure(
        `There are no changes to stash${untracked.length > 0 ? ", apart from untracked files" : ""}.`,
        {
          suggestion:
            untracked.length > 0 ? "Set `include_untracked` to stash those." : "Set `allow_none` if that is no fault.",
        },
      );
    }
    const options = [
      ...(include_untracked ? ["--include-untracked"] : []),
      ...(message ? [`--message=${message}`] : []),
    ];
    return {
      targets: new Map([...(await assumedUnchanged(scratch)), ...changed]),
      command: ["stash", "push", ...options],
    };
  });
  return { files };
}

async function refuseIntentsToAdd(scratch: Scratch): Promise<void> {
  const intents = [...(await scratch.compare("diff-files", "--diff-filter=A")).keys()];
  if (intents.length === 0) return;
  const names = listPaths(intents.map((path) => scratch.outputPath(path)));
  throw new CallFailure(`git cannot stash a file that is only marked as to be added: ${names}.`, {
    suggestion: "Nothing was changed. Stage it with `git.add` first.",
  });
}

/** git does not stash an edit to a file that it was told to assume unchanged, and yet it resets that file. */
export async function assumedUnchanged(scratch: Scratch): Promise<Targets> {
  const records = await scratch.list("ls-files", "-z", "-v", "--stage");
  const entries = records.map((record) => /^h (1[02]\d+ \w+) 0\t(.*)$/s.exec(record));
  return new Map(entries.flatMap((entry) => (entry ? [[entry[2] ?? "", entry[1] ?? ""]] : [])));
}

export async function unstash(call: BuiltinCall<"git.unstash">) {
  const name = `stash@{${call.args.index}}`;
  const purpose = { subject: "Bringing the stash back", byHand: `git stash pop ${call.args.index}` };
  const files = await rewrite(call, async (scratch) => {
    const stashed = await scratch.find(name);
    if (!stashed)
      throw new CallFailure(`There is no ${name}.`, { suggestion: "`behest git stashes` lists the stashes." });
    const head = await scratch.commitOf("HEAD");
    const tree = await applyChange(scratch, { before: `${stashed}^1`, after: stashed, onto: head }, purpose);
    // A stash keeps its untracked files in a third parent.
    const untracked = await scratch.find(`${stashed}^3`);
    const added = untracked ? await scratch.compare("diff-tree", untracked, await scratch.emptyTree()) : new Map();
    const committed = new Set(added.size > 0 ? await scratch.list("ls-files", "-z") : []);
    const taken = [...added.keys()].filter((path) => committed.has(path));
    if (taken.length > 0) {
      throw new CallFailure(`The stash has new files that git now tracks: ${listPaths(taken)}.`, {
        suggestion: `Nothing was changed. \`git show ${name}^3\` has the stashed ones.`,
      });
    }
    const targets: Targets = new Map([...(await scratch.compare("diff-tree", tree, head)), ...added]);
    await refuseUncommitted(scratch, head, targets, purpose);
    return { targets, command: ["stash", "pop", name] };
  });
  return { files };
}
