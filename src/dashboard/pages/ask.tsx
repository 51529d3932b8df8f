import { useState } from "preact/hooks";
import { toBehestError } from "../../core/errors.ts";
import { safeText } from "../../core/text.ts";
import type { JobSummary } from "../../plan/job.ts";
import type { PlanSummary } from "../../store/plans.ts";
import { post } from "../client.ts";
import { useData, useMe } from "../hooks.ts";
import { Form, TextBox, TextField } from "../parts/controls.tsx";
import { Card, Heading } from "../parts/layout.tsx";
import { openPlan } from "../parts/navigate.ts";
import { Empty, Loaded, Notice } from "../parts/states.tsx";
import { JobTable } from "./jobs.tsx";
import { PlanTable, WAITING } from "./plans.tsx";

function AskBox() {
  const { model, cwd } = useMe();
  const [question, setQuestion] = useState<string>();
  async function ask(fields: FormData): Promise<void> {
    const answer = fields.get("answer");
    const request = answer ? `${fields.get("request")}\n${question} ${answer}` : fields.get("request");
    try {
      await openPlan(post("ask", { request }));
    } catch (error) {
      const asked = (toBehestError(error).data as { question?: string } | undefined)?.question;
      setQuestion(asked);
      if (!asked) throw error;
    }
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
          onInput={() => setQuestion(undefined)}
        />
        {question && (
          <Notice kind="unknown">
            <TextField key={question} label={safeText(question)} name="answer" placeholder="Your answer" required />
          </Notice>
        )}
      </Form>
    </div>
  );
}

export function AskPage() {
  const { mayRun } = useMe();
  const waiting = useData<PlanSummary[]>(WAITING, { live: true });
  const jobs = useData<JobSummary[]>("jobs?limit=8", { live: true });
  return (
    <>
      <Heading title={mayRun ? "What do you want done?" : "Overview"} />
      {mayRun && <AskBox />}
      <Card title="Waiting for approval" aside={<a href="#/plans">All plans</a>}>
        <Loaded from={waiting}>
          {(plans) =>
            plans.length > 0 ? (
              <PlanTable plans={plans} />
            ) : (
              <Empty title="Nothing is waiting">When an agent's plan needs a person, it appears here.</Empty>
            )
          }
        </Loaded>
      </Card>
      <Card title="Latest jobs" aside={<a href="#/jobs">All jobs</a>}>
        <Loaded from={jobs}>{(found) => <JobTable jobs={found} />}</Loaded>
      </Card>
    </>
  );
}
