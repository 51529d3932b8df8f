import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { isInside } from "../../home/paths.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { contentOf } from "../files/content.ts";
import { diskOf, locationOf, typeAt } from "../files/disk.ts";
import { displayPath } from "../files/inspect.ts";

export const write = (call: BuiltinCall<"fs.write">) =>
  diskOf(call).writeFile(call, call.session.guard.path(call.args.path), () => contentOf(call, call.args.content));

export async function mkdir(call: BuiltinCall<"fs.mkdir">) {
  const path = call.session.guard.path(call.args.path);
  await diskOf(call).makeFolder(call, path);
  return { path: displayPath(call, path) };
}

/** The absolute paths of a copy or a move. As with cp and mv, a target that is a folder means the same name inside it. */
function sourceAndTarget(call: CallWith<{ from: string; to: string; in_place?: boolean }>) {
  const { args } = call;
  const { guard } = call.session;
  const disk = diskOf(call);
  const from = guard.path(args.from);
  const isNewName = args.in_place && !args.to.includes("/");
  const named = guard.path(isNewName ? join(dirname(from), args.to) : args.to);
  const isFolder = args.to.endsWith("/") || typeAt(disk, named) === "folder";
  const to = isFolder && !args.in_place ? guard.path(join(named, basename(from))) : named;

  // If the source is a link, what it points to counts too: moving a link onto its own file would destroy the file.
  const sources = [locationOf(disk, from), disk.realPath(from)];
  if (!sources.some((source) => isInside(source, locationOf(disk, to)))) return { from, to };
  throw new CallFailure(`${args.from} cannot go onto or into itself.`, { suggestion: "Choose another target." });
}

export async function copy(call: BuiltinCall<"fs.copy">) {
  const { from, to } = sourceAndTarget(call);
  await diskOf(call).copyPath(call, from, to);
  return { path: displayPath(call, to) };
}

export async function move(call: BuiltinCall<"fs.move">) {
  const { from, to } = sourceAndTarget(call);
  await diskOf(call).movePath(call, from, to);
  return { path: displayPath(call, to) };
}

export async function remove(call: BuiltinCall<"fs.remove">) {
  const { session, args } = call;
  const path = session.guard.path(args.path);
  const disk = diskOf(call);
  const isFolder = disk.lstat(path).type === "folder";
  // An empty value in a path such as `${{ dir }}/` must not cost anyone their project.
  const protectedFolders = [session.cwd, homedir()];
  if (isFolder && protectedFolders.some((folder) => isInside(disk.realPath(path), disk.realPath(folder)))) {
    throw new CallFailure(`${path} is, or holds, the working folder or the user's own folder.`, {
      suggestion: "Name something inside it.",
    });
  }
  await disk.deletePath(call, path, args.recursive);
  return { path: displayPath(call, path) };
}
