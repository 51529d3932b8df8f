import { safeText } from "../../core/text.ts";
import { allSteps } from "../../plan/step.ts";
import { effectCounts } from "../../plan/wording.ts";
import { useMe } from "../hooks.ts";
import { InputValues } from "../parts/inputs.tsx";
import { EffectBadge } from "../parts/labels.tsx";
import { Card, Facts } from "../parts/layout.tsx";
import { Decision, type DecisionProps } from "./decision.tsx";
import { Cautions, History, List, Standing } from "./standing.tsx";
import { reachesOf } from "./steps.tsx";

/** All that an approval covers, with the buttons under it. */
export function Review(props: DecisionProps) {
  const { shown } = props;
  const { plan, history } = shown;
  const { mayRun } = useMe();
  const reaches = [
    ...new Set(allSteps(plan).flatMap((step) => reachesOf(step).map((reach) => `${step.use} ${reach}`))),
  ];
  const effects = effectCounts(plan).filter(([, count]) => count > 0);
  const approval = plan.review?.status === "approved" ? plan.review : undefined;
  const hasInputs = Object.keys(plan.inputs).length > 0;
  const facts = {
    Effects: (
      <div class="actions">
        {effects.map(([effect, count]) => (
          <EffectBadge key={effect} effect={effect} count={count} />
        ))}
        {effects.length === 0 && <span class="muted">None</span>}
        {allSteps(plan).some(({ use, for_each }) => use && for_each !== undefined) && (
          <span class="hint">A step with “for each” counts once.</span>
        )}
      </div>
    ),
    "Open addresses":
      reaches.length > 0 ? (
        <div class="reach">
          <List of={reaches} />
        </div>
      ) : (
        <span class="muted">None</span>
      ),
    Folder: <code>{safeText(plan.cwd)}</code>,
    Inputs: hasInputs && <InputValues inputs={plan.inputs} values={plan.values} />,
    // The command line can approve other values than the plan's own.
    "Approved in": approval?.cwd && approval.cwd !== plan.cwd && <code>{safeText(approval.cwd)}</code>,
    "Approved with": hasInputs && approval?.inputs && <InputValues inputs={plan.inputs} values={approval.inputs} />,
    // The notice at the top tells of the plan's own latest review.
    History: history.length > (plan.review ? 1 : 0) && <History {...shown} />,
  };
  return (
    <Card title="Review" padded>
      <Standing {...shown} />
      <Cautions {...shown} />
      <Facts class="facts" of={facts} />
      {mayRun && <Decision {...props} />}
    </Card>
  );
}
