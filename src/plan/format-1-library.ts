// The bundled capabilities have changed since format 1. A plan of that format is not stale on their account: it runs on
// today's, with the arguments that keep its meaning.

import { type Fields, own } from "../core/value.ts";
import type { Capability } from "./capability.ts";
import FORMAT_1_HASHES from "./format-1-hashes.json" with { type: "json" };

const OLD_WALK = { include_ignored: false, glob_case: false };

/** For each capability whose defaults have changed, the arguments that give the old behaviour. */
const OLD_DEFAULTS: Record<string, Fields> = {
  "fs.archive": { include_ignored: false },
  "fs.find": OLD_WALK,
  "fs.read": { raw: true },
  "git.diff": { from_root: true },
  "git.show": { from_root: true },
  "git.status": { from_root: true },
  "text.count": OLD_WALK,
  "text.files": OLD_WALK,
  "text.occurrences": OLD_WALK,
  "text.replace": { allow_none: true, multiline: true },
  "text.search": OLD_WALK,
};

/** A hash is followed by the effect that the settings give the capability, if they override it. */
const splitHash = (hash: string) => hash.split("-");

const isFormat1Hash = (id: string, hash = ""): boolean => splitHash(hash)[0] === own<string>(FORMAT_1_HASHES, id);

/** The arguments to add to a format 1 step that was checked against the capability with this hash. */
export const oldDefaultsOf = (id: string, hash: string | undefined): Fields | undefined =>
  isFormat1Hash(id, hash) ? own(OLD_DEFAULTS, id) : undefined;

/** Whether a capability is the one that a plan was checked against, or the bundled successor of that one. */
export function isVersionOf(capability: Capability | undefined, checkedHash: string): boolean {
  if (!capability || capability.hash === checkedHash) return capability !== undefined;
  const hasSameOverride = splitHash(capability.hash)[1] === splitHash(checkedHash)[1];
  return capability.origin.layer === "bundled" && isFormat1Hash(capability.id, checkedHash) && hasSameOverride;
}
