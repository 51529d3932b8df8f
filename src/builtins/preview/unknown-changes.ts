import type { Fields } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";

const LEAVES_FILES = new Set(["git.add", "git.commit", "git.tag", "git.create-branch", "git.push", "git.fetch"]);

/** The git steps that rewrite working files. */
export const REWRITES = ["git.restore", "git.stash", "git.unstash", "git.revert", "git.merge"];

/** A capability's id, unless someone's own manifest has given that id another meaning. */
export const bundledId = ({ origin, id }: Capability): string => (origin.layer === "bundled" ? id : "");

/** Whether a call may change local files in ways that the forecasts of later calls cannot allow for. */
export function makesUnknownChanges(capability: Capability, args: Fields): boolean {
  const id = bundledId(capability);
  if (capability.effect === "read" || LEAVES_FILES.has(id)) return false;
  if (id === "git.switch") return !args.create;
  return Boolean(capability.exec || capability.mcp || /^(undo|tasks)\./.test(capability.builtin ?? ""));
}
