import { safeText } from "../../core/text.ts";
import { toJson } from "../../core/value.ts";
import { showType } from "../../expression/show-type.ts";
import type { Inspection } from "../../operations/handlers/catalog.ts";
import { namespaceOf } from "../../plan/capability.ts";
import { post } from "../client.ts";
import { useData, useMe } from "../hooks.ts";
import { InputsForm } from "../parts/inputs.tsx";
import { Command, EffectBadge } from "../parts/labels.tsx";
import { Card, Facts, Heading } from "../parts/layout.tsx";
import { openPlan } from "../parts/navigate.ts";
import { Loaded, NotInstalled } from "../parts/states.tsx";
import { JobTable, type ListedJob } from "./jobs.tsx";

const links = (ids: string[]) =>
  ids.length > 0 && (
    <div class="actions">
      {ids.map((id) => (
        <a key={id} href={`#/catalogue/${id}`}>
          {id}
        </a>
      ))}
    </div>
  );

function CapabilityView({ capability }: { capability: Inspection }) {
  const { mayRun } = useMe();
  const { id, description, effect, idempotent, origin, inputs, output, examples = [], related, requires } = capability;
  const jobs = useData<ListedJob[]>(`jobs?capability=${id}&limit=5&outline=true`);
  const { exec, http, mcp, steps } = capability;
  const definition = exec ?? http ?? mcp ?? steps;
  const phrasings = examples.slice(0, 8).map((example) => (typeof example === "string" ? example : example.say));
  const summary = {
    Effect: <EffectBadge effect={effect} />,
    "Safe to repeat": idempotent ? "yes" : "no",
    From: safeText([origin.layer, origin.source].filter(Boolean).join(", ")),
    Needs: requires && <code>{safeText(requires.program)}</code>,
  };
  const details = {
    "Command line": <Command text={capability.usage} />,
    Takes: !mayRun && <Command text={showType({ type: "object", properties: inputs })} />,
    Gives: <Command text={showType(output ?? {})} />,
    "Ways to ask for it": phrasings.length > 0 && (
      <ul>
        {phrasings.map((phrasing) => (
          <li key={phrasing}>{safeText(phrasing)}</li>
        ))}
      </ul>
    ),
    "Takes the output of": links(related.producers),
    "Its output goes into": links(related.consumers),
  };
  return (
    <>
      <Heading title={id} within={["catalogue", "Catalogue", namespaceOf(id)]} />
      <p class="lead">{safeText(description)}</p>
      <Facts class="strip" of={summary} />
      {requires && !capability.available && <NotInstalled {...requires} />}
      <div class={mayRun ? "columns even" : ""}>
        <Card title="About" padded>
          <Facts class="facts" of={details} />
          {definition && (
            <details>
              <summary>Definition</summary>
              <Command text={toJson(definition, 2)} />
            </details>
          )}
        </Card>
        {mayRun && (
          <Card title="Call it" padded>
            <InputsForm
              inputs={inputs}
              submit="Review"
              onSubmit={(given) => openPlan(post("plans", { plan: id, inputs: given }))}
            />
          </Card>
        )}
      </div>
      <Card title="Latest jobs" aside={<a href={`#/jobs?capability=${id}`}>All its jobs</a>}>
        <Loaded from={jobs}>{(found) => <JobTable jobs={found} />}</Loaded>
      </Card>
    </>
  );
}

export const CapabilityPage = ({ id }: { id: string }) => (
  <Loaded from={useData<Inspection>(`commands/${id}`)}>
    {(capability) => <CapabilityView capability={capability} />}
  </Loaded>
);
