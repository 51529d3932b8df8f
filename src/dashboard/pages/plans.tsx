import { plural, safeText } from "../../core/text.ts";
import type { Review } from "../../plan/plan.ts";
import type { PlanSummary } from "../../store/plans.ts";
import { useData } from "../hooks.ts";
import { Choice, Search } from "../parts/controls.tsx";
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
              {review && <span class="narrow"> · {review.status}</span>}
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
  const { status = "", q = "" } = place.use().query;
  const { limit, more } = useLimit();
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const isSearch = words.length > 0;
  // The server does not search plans. A search loads all that it will give, once, and looks through those.
  const plans = useData<PlanSummary[]>(withQuery("plans", { status, calls: true, limit: isSearch ? 10_000 : limit }), {
    live: !isSearch,
  });
  const matches = ({ id, title, actor }: PlanSummary) =>
    words.every((word) => `${id} ${title} ${actor.name}`.toLowerCase().includes(word));
  const listed = { ...plans, data: plans.data?.filter(matches).slice(0, limit) };
  const options: [string, string][] = [["", "All"], ...Object.entries(REVIEWS)];
  return (
    <>
      <Heading title="Plans">
        <Choice label="Review" options={options} value={status} onChange={(status) => setQuery({ status })} />
      </Heading>
      <div class="filters">
        <Search label="Search ids, titles and authors" />
      </div>
      <div class="card" aria-busy={plans.stale}>
        <Loaded from={listed}>
          {(found) =>
            found.length === 0 ? (
              <Empty title={status || isSearch ? "No plan matches" : "No plans yet"}>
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
