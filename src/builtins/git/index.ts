// The git steps that take more than one plain command. The others are `exec` entries in capabilities/git.yaml.
import type { Builtin } from "../builtin.ts";

export { blame } from "./blame.ts";
export { diff, show } from "./patches.ts";
export { remotes } from "./remotes.ts";
export { status } from "./status.ts";

// These bring the undo's and the exec driver's code with them, which a read should not wait for.
export const fetch: Builtin<"git.fetch"> = async (call) => (await import("./pull.ts")).fetch(call);
export const upstream: Builtin<"git.upstream"> = async (call) => (await import("./pull.ts")).upstream(call);
export const merge: Builtin<"git.merge"> = async (call) => (await import("./pull.ts")).merge(call);
export const restore: Builtin<"git.restore"> = async (call) => (await import("./restore.ts")).restore(call);
export const revert: Builtin<"git.revert"> = async (call) => (await import("./revert.ts")).revert(call);
export const stash: Builtin<"git.stash"> = async (call) => (await import("./stash.ts")).stash(call);
export const unstash: Builtin<"git.unstash"> = async (call) => (await import("./stash.ts")).unstash(call);
