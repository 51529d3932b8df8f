// `behest trust` and `behest check`.

import { BehestError } from "../../core/errors.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { ProjectReview } from "../../operations/project-review.ts";
import { action, type Cli, type DefineCommand } from "../action.ts";
import { declareInputs, plainCommand } from "../operation-command.ts";
import { showChecked, showReview, showTrust } from "../views/project.ts";
import { say } from "../views/text.ts";

interface Flags {
  yes?: boolean;
  refresh?: boolean;
  revoke?: boolean;
}

async function isApproved(): Promise<boolean> {
  const [{ choose }, { interruptibly }] = await Promise.all([import("../menu.ts"), import("../run-job.ts")]);
  const choices = [{ value: "run", label: "Trust it" }];
  return (await interruptibly((signal) => choose(choices, "cancel", signal))) === "run";
}

/** A person sees the review before anything is loaded, even with --yes, so that a CI log has it too. */
async function showAndTrust(cli: Cli, { yes, refresh, revoke }: Flags) {
  const { project } = cli.behest;
  if (revoke) return project.revoke();
  try {
    const unchanged = await project.trust({ refresh });
    if (cli.human) say(showReview(unchanged));
    return unchanged;
  } catch (error) {
    if (!(error instanceof BehestError && error.type === "approval_required")) throw error;
    const review = error.data as ProjectReview;
    if (cli.human) say(showReview(review));
    if (!yes && !cli.interactive) throw error;
    if (!yes && !(await isApproved())) throw new BehestError("cancelled", "Nothing was loaded.");
    return project.trust({ yes: true, refresh, seen: review.digest });
  }
}

export const trust: DefineCommand = (command) => {
  declareInputs(command, OPERATIONS.project.trust);
  command.option("--revoke", "stop loading it").action(action(showAndTrust, showTrust));
};

export const check: DefineCommand = (command) => {
  plainCommand(command, OPERATIONS.project.check, { view: showChecked });
};
