import { plural, safeText } from "../../core/text.ts";
import type { Review } from "../../plan/plan.ts";
import type { PlanSummary } from "../../store/plans.ts";
import { useData } from "../hooks.ts";
import { Choice } from "../parts/controls.tsx";
import { EffectBadge, Time, Who } from "../parts/labels.tsx";
import { Columns, Heading, useLimit } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { place, setQuery, withQuery } from "../router.ts";

export const WAITING_PLANS = "plans?status=waiting&limit=1000";

const REVIEWS: Record<Review["status"], string> = {
  waiting: "Waiting",
  approved: "Approved",
  used: "Used",
  rejected: "Rejected",
};

export const PlanTable = ({ plans }: { plans: PlanSummary[] }) => (
  <table>
    <Columns of={{ Plan: "main", Effect: "", Review: "extra", By: "extra", Created: "extra number" }} />
    <tbody>
      {plans.map(({ id, title, steps, effect, review, actor, created_at }) => (
        <tr key={id}>
          <td class="main">
            <a href={`#/plans/${id}`}>{safeText(title) || id}</a>
            <small>
              <code>{id}</code> · {plural(steps, "step")}
            </small>
          </td>
          <td>
            <EffectBadge effect={effect} />
          </td>
          <td class="extra">{review && <span class={`status is-${review.status}`}>{REVIEWS[review.status]}</span>}</td>
          <td class="extra">
            <Who actor={actor} />
          </td>
          <td class="extra number muted">
            <Time at={created_at} />
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);

export function PlansPage() {
  const { status = "" } = place.use().query;
  const { limit, more } = useLimit();
  const plans = useData<PlanSummary[]>(withQuery("plans", { status, limit }), { live: true });
  const options: [string, string][] = [["", "All"], ...Object.entries(REVIEWS)];
  return (
    <>
      <Heading title="Plans">
        <Choice label="Review" options={options} value={status} onChange={(status) => setQuery({ status })} />
      </Heading>
      <div class="card" aria-busy={plans.stale}>
        <Loaded from={plans}>
          {(found) =>
            found.length === 0 ? (
              <Empty title={status ? "No plan is in this state" : "No plans yet"}>
                Each plan that a person or an agent asks for is kept here.
              </Empty>
            ) : (
              <>
                <PlanTable plans={found} />
                {more(found)}
              </>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
