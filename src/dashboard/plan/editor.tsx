// The YAML editor of a plan, with line numbers that mark where its faults are.

import { useEffect, useState } from "preact/hooks";
import { type BehestError, type Fault, toBehestError } from "../../core/errors.ts";
import { Form } from "../parts/controls.tsx";

/** An error in the YAML itself lists no faults, but has its line. */
function faultsOf({ data, message }: BehestError): Fault[] {
  const { faults, line } = (data ?? {}) as { faults?: Fault[]; line?: number };
  return faults ?? [{ place: `:${line ?? 0}`, message }];
}

/** The line of a fault, from 1: the one that its place names, or else that of its step's `id`. It is 0 if there is none. */
function lineOf({ place }: Fault, lines: string[]): number {
  const named = /:(\d+)(?::\d+)?$/.exec(place)?.[1];
  if (named) return Number(named);
  const step = /^(?:steps|on_failure|finally)\.([\w-]+)/.exec(place)?.[1];
  if (!step) return 0;
  const idField = new RegExp(`\\bid"?:\\s*["']?${step}(?![\\w-])`);
  return lines.findIndex((line) => idField.test(line)) + 1;
}

/** Edits that are not yet checked, by plan. They outlive the page, so that one can look something up in between. */
const drafts = new Map<string, string>();

interface EditorProps {
  planId: string;
  yaml: string;
  hint: string;
  onCheck(yaml: string): Promise<void>;
  onCancel(): void;
}

export function Editor({ planId, yaml, hint, onCheck, onCancel }: EditorProps) {
  const [text, setText] = useState(drafts.get(planId) ?? yaml);
  const [faults, setFaults] = useState<Fault[]>([]);
  const lines = text.split("\n");
  const messages = new Map(faults.map((fault) => [lineOf(fault, lines), fault.message]));
  useEffect(() => void document.querySelector(".editor .faulty")?.scrollIntoView({ block: "center" }), [faults]);

  function edit(edited: string): void {
    drafts.set(planId, edited);
    setText(edited);
  }
  function cancel(): void {
    drafts.delete(planId);
    onCancel();
  }
  async function check(): Promise<void> {
    try {
      await onCheck(text);
      drafts.delete(planId);
    } catch (error) {
      setFaults(faultsOf(toBehestError(error)));
      throw error;
    }
  }
  return (
    <Form submit="Check" hint={hint} onCancel={cancel} onSubmit={check}>
      <div class="editor mono">
        <ol aria-hidden="true">
          {lines.map((_, at) => (
            <li key={at} class={messages.has(at + 1) ? "faulty" : undefined} title={messages.get(at + 1)}>
              {at + 1}
            </li>
          ))}
        </ol>
        <textarea
          aria-label="The plan as YAML"
          rows={lines.length + 1}
          wrap="off"
          spellcheck={false}
          value={text}
          onInput={(event) => edit(event.currentTarget.value)}
        />
      </div>
    </Form>
  );
}
