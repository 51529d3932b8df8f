import type { ComponentChildren } from "preact";
import { plural, safeText } from "../../core/text.ts";
import type { JobStatus, JobSummary } from "../../plan/job.ts";
import { withShortMarks } from "../../secrets/marks.ts";
import type { JobOutline } from "../../store/job-outlines.ts";
import { useData, useNow } from "../hooks.ts";
import { Filter, Search } from "../parts/controls.tsx";
import { Mark, Time, took, Who } from "../parts/labels.tsx";
import { Columns, Heading, useLimit } from "../parts/layout.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { place, setQuery, withQuery } from "../router.ts";

export const STATUSES: Record<JobStatus, string> = {
  running: "Running",
  waiting: "Waiting",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
  interrupted: "Interrupted",
};

export type ListedJob = JobSummary & JobOutline;

export const waitsForPerson = ({ status, sleeps_until }: ListedJob): boolean => status === "waiting" && !sleeps_until;

/** The jobs that wait for a person, and not just for time to pass. */
export function useWaitingJobs() {
  const jobs = useData<ListedJob[]>("jobs?status=waiting&limit=1000&outline=true", { live: true });
  return { ...jobs, data: jobs.data?.filter(waitsForPerson) };
}

export const SPANS = { "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days" };

interface JobTableProps<Listed> {
  jobs: Listed[];
  /** More for the end of a job's second line. */
  note?(job: Listed): ComponentChildren;
}

export function JobTable<Listed extends ListedJob>({ jobs, note }: JobTableProps<Listed>) {
  useNow(jobs.some(({ status }) => status === "running"));
  if (jobs.length === 0) return <Empty title="No jobs yet">Every run is recorded here, wherever it was started.</Empty>;
  return (
    <table>
      <Columns of={{ Job: "main", By: "extra", Duration: "extra number", Started: "number" }} />
      <tbody>
        {jobs.map((job) => (
          <tr key={job.id}>
            <td class="main marked">
              <Mark status={job.status} />
              <a href={`#/jobs/${job.id}`}>{safeText(job.title) || job.id}</a>
              <small>
                <code>{job.id}</code> · {job.status}
                {job.sleeps_until && (
                  <>
                    {" until "}
                    <Time at={job.sleeps_until} exact />
                  </>
                )}
                {job.failed_items ? ` · ${plural(job.failed_items, "item")} failed` : ""}
                {note?.(job)}
              </small>
              {job.input && (
                <small class="outline">
                  <code>{safeText(withShortMarks(job.input))}</code>
                </small>
              )}
              {job.error && <small class="outline is-failed">{safeText(withShortMarks(job.error))}</small>}
            </td>
            <td class="extra">
              <Who actor={job.actor} />
            </td>
            {/* A running job may have been resumed, so the time since its start is not its working time. */}
            <td class="extra number">{job.status === "running" ? "" : took(job)}</td>
            <td class="number muted">
              <Time at={job.started_at} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function JobsPage() {
  const { q, status, since, capability, plan } = place.use().query;
  const { limit, more } = useLimit();
  const filter = { text: q?.trim(), status, since, capability, plan };
  const jobs = useData<ListedJob[]>(withQuery("jobs", { ...filter, limit, outline: true }), { live: true });
  return (
    <>
      <Heading title="Jobs" />
      <div class="filters">
        <Search label="Search ids, titles, inputs, commands and errors" />
        <Filter name="status" label="Status" options={{ "": "Any status", ...STATUSES }} />
        <Filter name="since" label="Time" options={{ "": "Any time", ...SPANS }} />
        {Object.entries({ capability, plan }).map(
          ([name, value]) =>
            value && (
              <button
                key={name}
                type="button"
                title="Remove this filter"
                onClick={() => setQuery({ [name]: undefined })}
              >
                <span class="muted">{name}</span> {value} ×
              </button>
            ),
        )}
      </div>
      <div class="card" aria-busy={jobs.stale}>
        <Loaded from={jobs}>
          {(found) =>
            found.length === 0 && Object.values(filter).some(Boolean) ? (
              <Empty title="No job matches">
                <a href="#/jobs">Clear the filters</a>
              </Empty>
            ) : (
              <>
                <JobTable jobs={found} />
                {more(found)}
              </>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
