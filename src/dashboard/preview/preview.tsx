// What a waiting job is about to do: for each step a headline, and under it the files, diffs and commands.

import { useMemo, useState } from "preact/hooks";
import { safeText } from "../../core/text.ts";
import type { FileChange, PendingCall } from "../../plan/preview.ts";
import { groupByStep, headlineOf, LATER_HEADING, type PendingStep } from "../../plan/preview-wording.ts";
import type { Step } from "../../plan/step.ts";
import { commandOf, HANDLER_HEADINGS } from "../../plan/wording.ts";
import { useCapabilities } from "../hooks.ts";
import { Call, splitCode } from "../parts/call.tsx";
import { Choice, SearchBox } from "../parts/controls.tsx";
import { EffectBadge, Prose } from "../parts/labels.tsx";
import { Card, Folded, Paged } from "../parts/layout.tsx";
import { Empty } from "../parts/states.tsx";
import { FileRow } from "./files.tsx";

/** A step shows this many rows at first. A preview with more than this can be searched. */
const ROWS = 15;

/** A call's own row, or that of one of its files. One call may change thousands, so rows are paged and not calls. */
interface Row {
  call: PendingCall;
  file?: FileChange;
}

type View = "changes" | "commands" | "warnings";

const hasWarning = ({ problem, irreversible, uncertain, asks }: PendingCall): boolean =>
  Boolean(problem || irreversible || uncertain || asks);

/** Whether its files say all that its command would. They do not show a script, or where a copy comes from. */
function filesTellAll(call: PendingCall): boolean {
  const { use, action, changes = [] } = call;
  const isBuiltIn = action.startsWith(`${use} `) && !/^(fs\.copy|http\.|script\.)/.test(use);
  const isPlain = ({ change, diff }: FileChange) =>
    change === "deleted" || change === "moved" || diff?.includes("\n@@");
  return isBuiltIn && changes.length > 0 && changes.every(isPlain) && !hasWarning(call);
}

function rowsOf(call: PendingCall, view: View): Row[] {
  if (view === "commands") return [{ call }];
  if (view === "warnings" && !hasWarning(call)) return [];
  const files = [...(call.changes ?? []), ...(call.includes ?? [])].map((file) => ({ call, file }));
  return filesTellAll(call) ? files : [{ call }, ...files];
}

function matches({ call, file }: Row, words: string): boolean {
  const texts = file ? [file.path, file.to] : [call.summary, call.action, call.problem];
  return texts.some((text) => text?.toLowerCase().includes(words));
}

const Remark = ({ kind, label, text }: { kind: string; label: string; text: string }) => (
  <p class={`remark is-${kind}`}>
    <strong>{label}</strong> <Prose text={text} />
  </p>
);

function CallRow({ call, step }: { call: PendingCall; step?: Step }) {
  const { summary, action, problem, irreversible, uncertain, asks, changes, includes, commits = [] } = call;
  return (
    <>
      {summary && <p>{safeText(summary)}</p>}
      {splitCode(step, action) ? (
        <Call step={step} command={action} />
      ) : (
        <pre class="command">
          <Folded text={action} after={5000} />
        </pre>
      )}
      {commits.length > 0 && (
        <pre class="command">
          <Folded text={commits.join("\n")} after={5000} />
        </pre>
      )}
      {uncertain && <Remark kind="warning" label="Not certain:" text={uncertain} />}
      {problem && <Remark kind="failed" label="Would fail:" text={problem} />}
      {irreversible && <Remark kind="warning" label="Cannot be undone:" text={irreversible} />}
      {asks && <Remark kind="warning" label="Approving allows this:" text={`it ${asks.join("; it ")}`} />}
      {Boolean(includes?.length) && <p class="hint">It takes in these changes, and leaves the files as they are:</p>}
      {!problem && changes?.length === 0 && !includes && <p class="hint">It changes no file.</p>}
    </>
  );
}

interface StepPreviewProps extends Pick<PreviewProps, "definitionOf"> {
  group: PendingStep;
  rows: Row[];
  description?: string;
}

function StepPreview({ group, rows, description, definitionOf }: StepPreviewProps) {
  const headline = useMemo(() => headlineOf(group, description), [group, description]);
  return (
    <li>
      <div class="line">
        <h3 class="headline">{safeText(headline)}</h3>
        <span class="muted">
          {group.step} · {group.use}
        </span>
        <EffectBadge effect={group.effect} />
      </div>
      <Paged of={rows} size={ROWS} class="entries">
        {({ call, file }) => (file ? <FileRow file={file} /> : <CallRow call={call} step={definitionOf(call.step)} />)}
      </Paged>
    </li>
  );
}

function LaterStep({ path, step }: { path: string; step?: Step }) {
  return (
    <>
      <div class="line">
        <strong>{path}</strong>
        <span class="muted">
          {[step?.use ?? step?.kind, step?.handler && HANDLER_HEADINGS[step.handler]].filter(Boolean).join(" · ")}
        </span>
        {step?.use && <EffectBadge effect={step.effect} />}
      </div>
      {step && <Call step={step} command={commandOf(step)} />}
    </>
  );
}

interface PreviewProps {
  pending: PendingCall[];
  later: string[];
  definitionOf(path: string): Step | undefined;
}

export function Preview({ pending, later, definitionOf }: PreviewProps) {
  const [view, setView] = useState<View>("changes");
  const [search, setSearch] = useState("");
  const groups = useMemo(() => groupByStep(pending), [pending]);
  const capabilities = useCapabilities(groups.map(({ use }) => use));
  const all = useMemo(
    () => groups.map((group) => ({ group, rows: group.calls.flatMap((call) => rowsOf(call, view)) })),
    [groups, view],
  );
  const words = search.trim().toLowerCase();
  const found = all
    .map(({ group, rows }) => ({ group, rows: words ? rows.filter((row) => matches(row, words)) : rows }))
    .filter(({ rows }) => rows.length > 0);
  const isLong = all.reduce((count, { rows }) => count + rows.length, 0) > ROWS;

  const views: [View, string][] = [
    ["changes", "Changes"],
    ["commands", "Commands"],
  ];
  if (pending.some(hasWarning)) views.push(["warnings", "Warnings"]);
  return (
    <Card title="Preview" aside={<Choice label="What to show" options={views} value={view} onChange={setView} />}>
      {(isLong || words) && (
        <div class="toolbar">
          <SearchBox label="Find a file or a command" text={search} onInput={setSearch} />
          {words && <p class="hint">Approve covers all of it, and not only what is found.</p>}
        </div>
      )}
      {words && found.length === 0 && <Empty title="Nothing in the preview matches" />}
      {pending.length + later.length === 0 && <Empty title="No call is left to make" />}
      <ol class="steps">
        {found.map(({ group, rows }) => (
          <StepPreview
            key={group.step}
            group={group}
            rows={rows}
            description={capabilities?.get(group.use)?.description}
            definitionOf={definitionOf}
          />
        ))}
        {later.length > 0 && (
          <li>
            <h3 class="headline">{pending.length > 0 ? LATER_HEADING : "These steps follow"}</h3>
            <Paged of={later} size={ROWS} class="entries">
              {(path) => <LaterStep path={path} step={definitionOf(path)} />}
            </Paged>
          </li>
        )}
      </ol>
    </Card>
  );
}
