// How one job differs from another, by default from the run of its plan before it.

import { plural, safeText } from "../../core/text.ts";
import { toJson, type Value } from "../../core/value.ts";
import type { Difference, JobsDiff } from "../../operations/diff-jobs.ts";
import type { JobSummary } from "../../plan/job.ts";
import { useData } from "../hooks.ts";
import { JobTable, type ListedJob } from "../pages/jobs.tsx";
import { Form } from "../parts/controls.tsx";
import { Diff } from "../parts/diff.tsx";
import { number } from "../parts/labels.tsx";
import { Card, Heading } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { go, place, withQuery } from "../router.ts";

/** The page that shows what has changed from the job `other` to the job `id`. */
export const comparePath = (id: string, other?: string): string => withQuery(`compare/${id}`, { with: other });

/** Two short values as a diff of one line each. They are JSON, so that 1 and "1" can be told apart. */
const diffOfValues = (a: Value = null, b: Value = null): string => `- ${toJson(a)}\n+ ${toJson(b)}`;

const Entry = ({ place: where, a, b, diff }: Difference) => (
  <li>
    <strong>{safeText(where)}</strong>
    <div class="entries">
      <Diff text={diff ?? diffOfValues(a, b)} />
    </div>
  </li>
);

function Differences({ a, b, same, differences, more }: JobsDiff) {
  const sign = (job: JobSummary) =>
    job === a ? <span class="badge is-deleted">− lines</span> : <span class="badge is-added">+ lines</span>;
  return (
    <>
      <div class="card">
        <JobTable jobs={[a, b]} note={(job) => <> · {sign(job)}</>} />
      </div>
      <Card title="Differences" aside={<span class="muted">{plural(differences.length + more, "difference")}</span>}>
        {same && <Empty title="They have the same inputs, steps and outputs" />}
        <ol class="steps">
          {differences.map((difference) => (
            <Entry key={difference.place} {...difference} />
          ))}
          {more > 0 && <li class="muted">{number(more)} more are not listed.</li>}
        </ol>
      </Card>
    </>
  );
}

function Comparison({ id, other }: { id: string; other: string }) {
  const diff = useData<JobsDiff>(`jobs/${encodeURIComponent(other)}/diff/${id}`);
  return <Loaded from={diff}>{(found) => <Differences {...found} />}</Loaded>;
}

function CompareView({ job }: { job: JobSummary }) {
  // A replay with other inputs has a plan of its own, but the same title.
  const alike = useData<ListedJob[]>(withQuery("jobs", { text: job.title.slice(0, 200), limit: 20, outline: true }));
  const ofPlan = useData<ListedJob[]>(`jobs?plan=${job.plan_id}&until=${job.started_at}&limit=1`);
  const others = alike.data?.filter(({ id, title }) => id !== job.id && title === job.title) ?? [];
  const usual = ofPlan.data && (ofPlan.data[0] ?? others.find(({ started_at }) => started_at < job.started_at));
  const other = place.use().query.with ?? usual?.id;
  const choose = async (fields: FormData) => go(comparePath(job.id, String(fields.get("other")).trim()));
  return (
    <>
      <Heading title={`Compare: ${job.title || job.id}`} within={[`jobs/${job.id}`, "Job", job.id]} />
      {other && <Comparison key={other} id={job.id} other={other} />}
      <Card title="Compare it with another job">
        {others.length > 0 && (
          <JobTable
            jobs={others}
            note={({ id }) =>
              id !== other && (
                <>
                  {" "}
                  · <a href={`#/${comparePath(job.id, id)}`}>Compare with this</a>
                </>
              )
            }
          />
        )}
        <div class="padded">
          <Form submit="Compare" onSubmit={choose}>
            <label class="field">
              The id of any job
              <input name="other" class="mono" required autocomplete="off" />
            </label>
          </Form>
        </div>
      </Card>
    </>
  );
}

export const ComparePage = ({ id }: { id: string }) => (
  <Loaded from={useData<JobSummary>(`jobs/${id}/summary`)}>{(job) => <CompareView job={job} />}</Loaded>
);
