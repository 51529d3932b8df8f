// The git reads that take more than one plain command. The others are `exec` entries in capabilities/git.yaml.
export { blame } from "./blame.ts";
export { diff, show } from "./patches.ts";
export { remotes } from "./remotes.ts";
export { status } from "./status.ts";
