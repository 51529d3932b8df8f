import { CallFailure } from "../../core/call-failure.ts";
import type { BuiltinCall } from "../builtin.ts";
import { diskOf } from "../files/disk.ts";
import { displayPath, type FileType } from "../files/inspect.ts";
import { PassedOver } from "../files/passed-over.ts";
import { walk } from "../files/walk.ts";
import { checkPaths } from "../undo/access.ts";
import { parseMode } from "./parse-mode.ts";

/** What the owner of a folder needs in order to reach what is in it. */
const OWNER_ENTERS = 0o500;

type ChmodCall = BuiltinCall<"fs.chmod">;

/** As with chmod, a link is followed only if it is named. */
async function entriesOf(call: ChmodCall, root: string): Promise<{ path: string; type: FileType }[]> {
  const { recursive, type: wanted } = call.args;
  const entries = [{ path: root, type: diskOf(call).stat(root).type }];
  if (recursive && entries[0]?.type === "folder") {
    const passedOver = new PassedOver(call);
    for await (const entry of walk(call, root, { include_ignored: true, strict: true })) {
      if (entry.type === "link") passedOver.add("links, which are not followed", entry.path);
      else entries.push(entry);
    }
    passedOver.report();
  }
  return entries.filter(({ type }) => !wanted || type === wanted);
}

export async function chmod(call: ChmodCall) {
  const { args, session } = call;
  const disk = diskOf(call);
  const root = session.guard.path(args.path);
  const newMode = parseMode(args.mode);
  // Every mode is worked out first, so that a refusal changes nothing.
  const changes = (await entriesOf(call, root)).map(({ path, type }) => {
    const mode = newMode(disk.stat(path).mode, type === "folder");
    if (args.recursive && type === "folder" && (mode & OWNER_ENTERS) !== OWNER_ENTERS) {
      throw new CallFailure(`The mode ${args.mode} would shut you out of the folder ${displayPath(call, path)}.`, {
        suggestion: "Set `type` to file, or write a mode such as u=rwX,go=rX, whose X keeps folders open.",
      });
    }
    return { path, mode };
  });
  checkPaths(
    session,
    changes.map(({ path }) => path),
  );

  let changed = 0;
  for (const { path, mode } of changes) if (await disk.setMode(call, path, mode)) changed++;
  return { path: displayPath(call, root), changed };
}
