// In the first release `needs` gave order alone. The steps that it wrote into files keep that meaning, as `after`.
// Such a file names no version, so it is known by its form. This comes after compiling, so that no hash changes and the
// stored plans that use it stay valid.

import { statSync } from "node:fs";
import { toYaml } from "../home/documents.ts";
import type { Capability } from "../plan/capability.ts";
import type { StepDefinition } from "../plan/step.ts";
import { stepReferences } from "../plan/step-references.ts";
import { withNeedsAsOrder } from "../plan/upgrade.ts";

const withOrderAlone = (capability: Capability): Capability => ({
  ...capability,
  steps: capability.steps?.map(withNeedsAsOrder),
});

/** `plans save` put `needs` last in a step, and listed in it every step that the step reads. */
function isInSavedForm(step: StepDefinition): boolean {
  const { needs = [], after } = step;
  const listsAllItReads = stepReferences(step).every(([, id = ""]) => needs.includes(id));
  return after === undefined && listsAllItReads && (needs.length === 0 || Object.keys(step).at(-1) === "needs");
}

/** `data` is what `text` holds. Today's `plans save` starts a file with a comment, so its files never match. */
export function upgradeSavedPlan(capability: Capability, text: string, data: unknown): Capability {
  const { steps } = data as { steps: StepDefinition[] };
  const wasSaved =
    steps.some(({ needs }) => needs !== undefined) &&
    steps.every(isInSavedForm) &&
    (statSync(capability.origin.file).mode & 0o777) === 0o600 &&
    text === toYaml(data);
  return wasSaved ? withOrderAlone(capability) : capability;
}

/** The importer of Uni-CLI's pipelines numbered its steps, and had each need the one before it. */
export function upgradeImportedPlan(capability: Capability): Capability {
  const { steps = [] } = capability;
  const isNumberedChain = steps.every(
    ({ id, needs }, index) => id.endsWith(`_${index + 1}`) && needs?.join() === steps[index - 1]?.id,
  );
  return steps.length > 1 && isNumberedChain ? withOrderAlone(capability) : capability;
}
