import { describeFault } from "../../core/errors.ts";
import type { Message } from "../../model/chat.ts";
import type { DraftAttempt, Explanation } from "../../planner/model/task.ts";
import { color, indent, oneLine, plural, safeText, showDuration } from "./text.ts";

const section = (title: string, body: string) => `${color.bold(title)}\n${indent(body)}`;
const tokens = ({ prompt_tokens, completion_tokens }: DraftAttempt["usage"]) =>
  `${prompt_tokens} tokens in, ${completion_tokens} out`;

export const showPrompt = ({ messages }: { messages: Message[] }): string =>
  messages.map(({ role, content }) => `${color.dim(`── ${role} ──`)}\n${safeText(content)}`).join("\n");

function showAttempt({ reply, faults, usage, duration_ms }: DraftAttempt, at: number): string {
  const problems = faults.map((fault) => color.red(`✗ ${oneLine(describeFault(fault))}`));
  return section(
    `Reply ${at + 1}: ${tokens(usage)}, ${showDuration(duration_ms)}`,
    [safeText(reply), ...problems].join("\n"),
  );
}

export function showExplanation(explanation: Explanation): string {
  const { candidates, attempts, usage, mode, looked } = explanation;
  const time = attempts.reduce((sum, { duration_ms }) => sum + duration_ms, 0);
  const repairs = attempts.slice(0, -1).filter(({ faults }) => faults.length > 0).length;
  const totals = [plural(usage.calls, "call"), plural(repairs, "repair"), tokens(usage), showDuration(time), mode];
  return [
    section(plural(candidates.length, "candidate"), candidates.join(", ")),
    ...(looked?.at.length
      ? [
          section(
            `Looked at, ${looked.samples ? "with samples" : "for names and types"}`,
            oneLine(looked.at.join(", ")),
          ),
        ]
      : []),
    section("Prompt", showPrompt(explanation)),
    ...attempts.map(showAttempt),
    `${color.bold("In all:")} ${totals.filter(Boolean).join(" · ")}`,
  ].join("\n\n");
}
