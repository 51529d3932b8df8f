// The table of operations describes each input for every surface. Some of those words mean little at a terminal.

const PLAN_SOURCE = "a plan's id, `last`, a plan file, or a capability such as workflow.standup";
const PREVIEW = "run its reads, show what it would change, and leave the job waiting for `jobs approve`";

/** By the command's own name and the input's. */
export const HELP_WORDING: Record<string, string> = {
  "plan plan": PLAN_SOURCE,
  "execute plan": PLAN_SOURCE,
  "execute yes": "approve the plan, with no review",
  "execute preview": PREVIEW,
  "ask preview": PREVIEW,
  "undo id": "a job's id; by default the last job in this folder that changed something and is not undone",
  "approve seen": "approve only if this is still the job's `wait`, as `jobs show --json` gives it",
};
