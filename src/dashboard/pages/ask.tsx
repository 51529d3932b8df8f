import { useState } from "preact/hooks";
import { toBehestError } from "../../core/errors.ts";
import { safeText } from "../../core/text.ts";
import type { PlanSummary } from "../../store/plans.ts";
import { post } from "../client.ts";
import { useData, useMe } from "../hooks.ts";
import { Form, TextBox, TextField } from "../parts/controls.tsx";
import { Card, Heading } from "../parts/layout.tsx";
import { openPlan } from "../parts/navigate.ts";
import { Empty, Loaded, Notice } from "../parts/states.tsx";
import { JobTable, type ListedJob, useWaitingJobs } from "./jobs.tsx";
import { PlanTable, WAITING_PLANS } from "./plans.tsx";

/** The last request, which is still in the box when the user comes back from its plan. */
let typedRequest = "";

function AskBox() {
  const { model, cwd } = useMe();
  const [questions, setQuestions] = useState<string[]>([]);
  async function ask(fields: FormData): Promise<void> {
    const answers = questions.map((question, at) => `${question} ${fields.get(`answer-${at}`)}`);
    const request = [fields.get("request"), ...answers].join("\n");
    try {
      await openPlan(post("ask", { request }));
    } catch (error) {
      const asked = (toBehestError(error).data as { question?: string } | undefined)?.question;
      if (!asked) throw error;
      setQuestions([...questions, asked]);
    }
  }
  function onRequestInput(text: string): void {
    typedRequest = text;
    setQuestions([]);
  }
  const hint = (
    <>
      {model ? `${safeText(model)} drafts it` : "With no model set, behest matches example phrasings"}. It is for{" "}
      <code>{safeText(cwd)}</code>, and nothing runs until you say so.
    </>
  );
  return (
    <div class="card padded ask">
      <Form submit="Draft a plan" hint={hint} onSubmit={ask}>
        <TextBox
          name="request"
          aria-label="Request"
          placeholder="Show the last 5 commits"
          required
          defaultValue={typedRequest}
          onInput={(event) => onRequestInput(event.currentTarget.value)}
        />
        {questions.map((question, at) => (
          <Notice key={at} kind="unknown">
            <TextField label={safeText(question)} name={`answer-${at}`} placeholder="Your answer" required />
          </Notice>
        ))}
      </Form>
    </div>
  );
}

/** The jobs that wait at a preview, and the plans that agents wait to run. */
function Queue() {
  const jobs = useWaitingJobs();
  const plans = useData<PlanSummary[]>(WAITING_PLANS, { live: true });
  const both = {
    ...plans,
    error: plans.error ?? jobs.error,
    data: plans.data && jobs.data && { plans: plans.data, jobs: jobs.data },
  };
  return (
    <Card title="Waiting for approval" aside={<a href="#/plans">All plans</a>}>
      <Loaded from={both}>
        {(waiting) => (
          <>
            {waiting.jobs.length > 0 && <JobTable jobs={waiting.jobs} />}
            {waiting.plans.length > 0 && <PlanTable plans={waiting.plans} />}
            {waiting.jobs.length + waiting.plans.length === 0 && (
              <Empty title="Nothing is waiting">
                When a preview or an agent's plan needs a person, it appears here.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function AskPage() {
  const { mayRun } = useMe();
  const jobs = useData<ListedJob[]>("jobs?limit=8&outline=true", { live: true });
  return (
    <>
      <Heading title={mayRun ? "What do you want done?" : "Overview"} />
      {mayRun && <AskBox />}
      <Queue />
      <Card title="Latest jobs" aside={<a href="#/jobs">All jobs</a>}>
        <Loaded from={jobs}>{(found) => <JobTable jobs={found} />}</Loaded>
      </Card>
    </>
  );
}
