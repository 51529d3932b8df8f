import { dirname, isAbsolute, relative } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { expandTilde } from "../../home/paths.ts";
import type { BuiltinCall } from "../builtin.ts";
import { diskOf, locationOf, typeAt } from "../files/disk.ts";
import { displayPath } from "../files/inspect.ts";

export async function link(call: BuiltinCall<"fs.link">) {
  const { args, session } = call;
  const disk = diskOf(call);
  const [path, target] = [session.guard.path(args.path), session.guard.path(args.target)];
  if (!typeAt(disk, target)) {
    throw new CallFailure(`${target} does not exist, so a link to it would lead nowhere.`, {
      suggestion: "Give `target` from the working folder, and not from the link's own folder as ln does.",
    });
  }
  const place = locationOf(disk, path);
  if ([locationOf(disk, target), disk.realPath(target)].includes(place)) {
    throw new CallFailure(`${args.path} cannot be a link to itself.`, { suggestion: "Choose another name." });
  }
  // A relative link keeps working when the folder that holds both ends is moved.
  const isWrittenInFull = args.hard || isAbsolute(expandTilde(args.target));
  const written = isWrittenInFull ? target : relative(dirname(place), locationOf(disk, target)) || ".";
  await disk.makeLink(call, path, { target: written, hard: args.hard });
  return { path: displayPath(call, path) };
}
