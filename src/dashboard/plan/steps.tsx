import { plural, safeText } from "../../core/text.ts";
import { describeSkips } from "../../plan/skips.ts";
import { describeOptions, type Program, type Step } from "../../plan/step.ts";
import { commandOf, describeUntil, HANDLER_HEADINGS, showHost, showTemplate } from "../../plan/wording.ts";
import { Call } from "../parts/call.tsx";
import { EffectBadge, Marked } from "../parts/labels.tsx";

const NODE_COLUMNS = 30;
const NODE_LINES = 4;

/** A node shows a command whole or not at all, as its start alone could mislead. */
function nodeText(step: Step): string | undefined {
  const text = safeText(commandOf(step));
  return step.kind === "plan" || /[\n\t]/.test(text) || text.length > NODE_COLUMNS * NODE_LINES ? undefined : text;
}

/** A line as the browser wraps it: up to a space if there is one, and otherwise full. */
const NODE_LINE = new RegExp(`.{1,${NODE_COLUMNS}}$|.{1,${NODE_COLUMNS - 1}} |.{${NODE_COLUMNS}}`, "g");

export const planNodeHeight = (step: Step): number => 60 + 16 * (nodeText(step)?.match(NODE_LINE)?.length ?? 1);

export function planNode(step: Step) {
  const { id, use, effect, for_each } = step;
  const text = nodeText(step);
  const absent =
    step.kind === "plan" ? `A plan of ${plural(step.nested.steps.length, "step")}` : "Too long to draw: see below";
  const content = (
    <>
      <span class="line">
        <strong>{id}</strong>
        {use && <EffectBadge effect={effect} />}
      </span>
      <span class="line muted">
        <span>{use ?? step.kind}</span>
        {[step.handler, for_each !== undefined && "for each", step.until && "until", step.if !== undefined && "only if"]
          .filter(Boolean)
          .join(", ")}
      </span>
      {text === undefined ? (
        <em class="muted">{absent}</em>
      ) : (
        <code>
          {/* The word joiner keeps a flag with its dashes. */}
          <Marked text={text.replaceAll("-", "-\u2060")} />
        </code>
      )}
    </>
  );
  return { tint: use ? effect : "value", content };
}

/** Where a step sends data that no manifest fixes. */
export function reachesOf({ reaches }: Step): string[] {
  const verb = reaches?.carries_data ? "sends data to" : "reaches";
  const hosts = reaches?.hosts?.map((host) => `${verb} ${safeText(showHost(host))}`) ?? [];
  return reaches?.model ? [...hosts, "sends data to the configured model"] : hosts;
}

const Clause = ({ label, text }: { label: string; text: string }) => (
  <p class="clause">
    <span class="muted">{label}</span>{" "}
    <code>
      <Marked text={text} />
    </code>
  </p>
);

interface StepEntryProps {
  step: Step;
  anchored: boolean;
  chosen: boolean;
  /** Says which steps a skip of this one would take with it. */
  skips?: string;
}

function StepEntry({ step, anchored, chosen, skips }: StepEntryProps) {
  const { id, use, effect, description, nested, for_each, if: condition } = step;
  return (
    <li id={anchored ? `step-${id}` : undefined} class={`is-${use ? effect : "value"}`} aria-current={chosen}>
      <div class="line">
        <strong>{id}</strong>
        {use && (step.hidden ? <span class="muted">{use}</span> : <a href={`#/catalogue/${use}`}>{use}</a>)}
        {step.kind === "wait" && <span>Lets this time pass</span>}
        {step.kind === "approve" && <span>A person must approve</span>}
        <span class="muted">{safeText(describeOptions(step))}</span>
        {use && <EffectBadge effect={effect} />}
      </div>
      {step.handler && <p class="muted">{HANDLER_HEADINGS[step.handler]}</p>}
      {description && <p class="muted">{safeText(description)}</p>}
      {for_each !== undefined && <Clause label="For each of" text={showTemplate(for_each)} />}
      {condition !== undefined && <Clause label="Only if" text={showTemplate(condition)} />}
      {step.until && <Clause label="Until" text={describeUntil(step.until)} />}
      {skips && <p class="muted">{skips}</p>}
      {step.summary && (
        <p>
          <Marked text={step.summary} />
        </p>
      )}
      {commandOf(step) && <Call step={step} command={commandOf(step)} />}
      {reachesOf(step).map((reach) => (
        <p key={reach} class="reach">
          It {reach}.
        </p>
      ))}
      {nested && <StepList program={nested} nested />}
    </li>
  );
}

/** Every step with its whole command. Nothing here is folded away or paged. */
export function StepList({ program, chosen, nested }: { program: Program; chosen?: string; nested?: boolean }) {
  const skips = describeSkips(program);
  return (
    <ol class="steps">
      {program.steps.map((step) => (
        <StepEntry
          key={step.id}
          step={step}
          anchored={!nested}
          chosen={step.id === chosen}
          skips={skips.get(step.id)}
        />
      ))}
      {program.output !== undefined && (
        <li>
          <Clause label="Output" text={showTemplate(program.output)} />
        </li>
      )}
    </ol>
  );
}
