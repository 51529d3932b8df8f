import type { ComponentChildren } from "preact";
import { mapValues } from "../../core/value.ts";
import type { Plan } from "../../plan/plan.ts";
import { post, request } from "../client.ts";
import { useData } from "../hooks.ts";
import { Form, TextField } from "../parts/controls.tsx";
import { type DialogContent, useDialogs } from "../parts/dialog.tsx";
import { InputsForm } from "../parts/inputs.tsx";
import { openPlan, openWhenReady } from "../parts/navigate.ts";
import { Loaded } from "../parts/states.tsx";
import { Editor } from "./editor.tsx";

interface Props {
  plan: Plan;
  onClose(): void;
}

const NEW_PLAN = "This makes a new plan, and runs nothing.";

const Inputs = ({ plan: { id, inputs, values }, onClose }: Props) => (
  <InputsForm
    inputs={inputs}
    values={values}
    submit="Review"
    onCancel={onClose}
    onSubmit={(changed) => openPlan(post("plans", { plan: id, inputs: changed }))}
  />
);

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
        yaml={yaml}
        hint={NEW_PLAN}
        onCancel={onClose}
        onCheck={(edited) => openPlan(request(`plans/${plan.id}`, { method: "PUT", body: { plan: edited } }))}
      />
    )}
  </Loaded>
);

const Reject = ({ plan, onClose }: Props) => (
  <Form
    submit="Reject"
    danger
    onCancel={onClose}
    onSubmit={(fields) => post(`plans/${plan.id}/reject`, { reason: fields.get("reason") || undefined }).then(onClose)}
  >
    <TextField label="Reason, for whoever tries to run it" name="reason" placeholder="Optional" />
  </Form>
);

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
  inputs: ["Change the inputs", Inputs],
  revise: ["Revise with the model", Revise],
  edit: ["Edit the plan", Edit],
  reject: ["Reject the plan", Reject],
  save: ["Save as a named plan", Save],
} satisfies Record<string, [string, (props: Props) => ComponentChildren]>;

export type Change = keyof typeof CHANGES;

export function useChangeDialogs(plan: Plan, onClosed: () => void) {
  const contents = mapValues(CHANGES, ([title, Content]) => ({
    title,
    content: (close: () => void) => <Content plan={plan} onClose={close} />,
  }));
  return useDialogs(contents as Record<Change, DialogContent>, onClosed);
}
