import type { Schema } from "../../core/schema.ts";
import { safeText } from "../../core/text.ts";
import { bulkSummaries, isBulkChange, resultIsBulkReplies } from "../../plan/bulk-wording.ts";
import { wentWrong } from "../../plan/job.ts";
import { useCapabilities, useData } from "../hooks.ts";
import { Card } from "../parts/layout.tsx";
import { Notice } from "../parts/states.tsx";
import type { Followed } from "./follow.ts";
import { Output } from "./output.tsx";

/** What the job's bulk changes came to, once it has ended, and what its steps passed over. */
export function Notices({ followed: { job, plan } }: { followed: Followed }) {
  const capabilities = useCapabilities(plan.steps.filter(isBulkChange).flatMap(({ use }) => use ?? []));
  const hasEnded = job.status !== "running" && job.status !== "waiting";
  const summaries = hasEnded ? bulkSummaries(plan, job, (use) => capabilities?.get(use)?.description) : [];
  const wentOnFrom = job.status === "succeeded" ? job.steps.filter(wentWrong) : [];
  return (
    <>
      {summaries.map((summary, at) => (
        <p key={at} class="headline">
          {safeText(summary)}
        </p>
      ))}
      {wentOnFrom.length > 0 && (
        <Notice kind="warning">The job went on after a failure in {wentOnFrom.map(({ id }) => id).join(", ")}.</Notice>
      )}
      {job.notices && (
        <Notice kind="warning">
          {job.notices.map((text) => (
            <p key={text}>{safeText(text)}</p>
          ))}
        </Notice>
      )}
    </>
  );
}

/** The result of a job that succeeded. */
export function Result({ followed }: { followed: Followed }) {
  const { job, plan } = followed;
  const type = useData<{ type: Schema }>(`plans/${plan.id}/result-type`).data?.type;
  const output = <Output job={job.id} value={job.output} type={type} />;
  return (
    <Card title="Result" padded>
      <Notices followed={followed} />
      {resultIsBulkReplies(plan) ? (
        <details>
          <summary>What each call replied</summary>
          {output}
        </details>
      ) : (
        output
      )}
    </Card>
  );
}
