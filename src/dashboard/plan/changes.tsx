import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { mapValues } from "../../core/value.ts";
import type { OfferedSchedule } from "../../operations/schedules/offer.ts";
import type { Plan } from "../../plan/plan.ts";
import { post, request, Unreachable } from "../client.ts";
import { useData } from "../hooks.ts";
import { Form, RejectForm, TextField } from "../parts/controls.tsx";
import { type DialogContent, useDialogs } from "../parts/dialog.tsx";
import { openPlan, openWhenReady } from "../parts/navigate.ts";
import { Loaded } from "../parts/states.tsx";
import { AddSchedule } from "../schedule/add.tsx";
import { Editor } from "./editor.tsx";
import { ValuesForm } from "./values.tsx";

interface Props {
  plan: Plan;
  revision: string;
  schedule?: OfferedSchedule;
  onClose(): void;
}

const NEW_PLAN = "This makes a new plan, and runs nothing.";

const Revise = ({ plan, onClose }: Props) => (
  <Form
    submit="Revise"
    hint={NEW_PLAN}
    onCancel={onClose}
    onSubmit={(fields) => openPlan(post("ask", { request: fields.get("request"), revise: plan.id }))}
  >
    <TextField label="What should change?" name="request" required />
  </Form>
);

const Edit = ({ plan, onClose }: Props) => (
  <Loaded from={useData<string>(`plans/${plan.id}/export`)}>
    {(yaml) => (
      <Editor
        planId={plan.id}
        yaml={yaml}
        hint={NEW_PLAN}
        onCancel={onClose}
        onCheck={(edited) => openPlan(request(`plans/${plan.id}`, { method: "PUT", body: { plan: edited } }))}
      />
    )}
  </Loaded>
);

function Reject({ plan, revision, onClose }: Props) {
  // The dialog hides the page, so what has happened since it opened has not been seen, until a refusal tells of it.
  const [seen, setSeen] = useState<string | undefined>(revision);
  async function reject(reason: string | undefined): Promise<void> {
    try {
      await post(`plans/${plan.id}/reject`, { reason, seen: seen ?? revision });
      onClose();
    } catch (error) {
      if (!(error instanceof Unreachable)) setSeen(undefined);
      throw error;
    }
  }
  return <RejectForm label="Reason, for whoever tries to run it" onReject={reject} onClose={onClose} />;
}

function Save({ plan, onClose }: Props) {
  async function save(fields: FormData): Promise<void> {
    const body = { name: fields.get("name"), overwrite: fields.has("overwrite") };
    await openWhenReady(post<{ id: string }>(`plans/${plan.id}/save`, body).then(({ id }) => `catalogue/${id}`));
  }
  return (
    <Form submit="Save" hint="It becomes the capability workflow.NAME." onCancel={onClose} onSubmit={save}>
      <label class="field">
        Name
        <input name="name" required autocomplete="off" />
      </label>
      <label class="check">
        <input type="checkbox" name="overwrite" /> Replace a plan of that name
      </label>
    </Form>
  );
}

const CHANGES = {
  inputs: ["Change the inputs", ValuesForm],
  revise: ["Revise with the model", Revise],
  edit: ["Edit the plan", Edit],
  reject: ["Reject the plan", Reject],
  save: ["Save as a named plan", Save],
  schedule: ["Run it on a schedule", AddSchedule],
} satisfies Record<string, [string, (props: Props) => ComponentChildren]>;

export type Change = keyof typeof CHANGES;

export function useChangeDialogs({ plan, revision, schedule }: Omit<Props, "onClose">, onClosed: () => void) {
  const contents = mapValues(CHANGES, ([title, Content]) => ({
    title,
    content: (close: () => void) => <Content plan={plan} revision={revision} schedule={schedule} onClose={close} />,
  }));
  return useDialogs(contents as Record<Change, DialogContent>, onClosed);
}
