// When the planner that needs no model declines a request at a terminal, this offers to set a model up.

import { confirm } from "@clack/prompts";
import { BehestError } from "../core/errors.ts";
import type { Cli } from "./action.ts";
import { setUpModel, showSetUp } from "./commands/model.ts";
import { say, showError } from "./views/text.ts";

/** Returns once a model is set and has answered. If the person wants none, it throws with the refusal's exit code. */
export async function offerModel(cli: Cli, refusal: BehestError): Promise<void> {
  const { suggestion, data } = refusal;
  say(showError(new BehestError(refusal.type, refusal.message)));
  const message = "Set up a model now, and ask it?";
  if ((await confirm({ message, initialValue: false, output: process.stderr })) !== true) {
    throw new BehestError(refusal.type, "There is no plan.", { suggestion, data });
  }
  say(showSetUp(await setUpModel(cli, {})));
}
