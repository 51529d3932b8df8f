// A call as a reviewer reads it. A script or a query stands by itself, without the quoting that a command line needs.

import { safeText } from "../../core/text.ts";
import { own } from "../../core/value.ts";
import { EXACT } from "../../plan/notation.ts";
import type { Step } from "../../plan/step.ts";
import { Command } from "./labels.tsx";

/** The argument that holds code, by capability. */
const CODE_ARGUMENTS: Record<string, string> = {
  "script.read": "script",
  "script.change": "script",
  "data.query": "sql",
};

/** Parts a command into its code and the rest. It gives nothing unless the command holds exactly the step's code. */
export function splitCode(step: Step | undefined, command: string) {
  const name = own(CODE_ARGUMENTS, step?.use ?? "");
  const code = name && own(step?.with, name);
  if (typeof code !== "string") return undefined;
  const [before, after, ...others] = command.split(` ${name}=${EXACT.quote(code)}`);
  return after === undefined || others.length > 0 ? undefined : { code, rest: before + after };
}

export function Call({ step, command }: { step: Step | undefined; command: string }) {
  const parts = splitCode(step, command);
  if (!parts) return <Command text={command} />;
  const lines = parts.code.replace(/\n$/, "").split("\n");
  return (
    <>
      <Command text={parts.rest} />
      <pre class="command code">
        {lines.map((line, at) => (
          <div key={at}>{safeText(line)}</div>
        ))}
      </pre>
    </>
  );
}
