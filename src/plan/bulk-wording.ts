// How a finished `for_each` of changes is summed up, at the terminal and in the dashboard: "Created 10 issues, 1 failed".

import { countStatuses, type Job, type JobStep } from "./job.ts";
import { capitalized, countOf, firstSentence } from "./preview-wording.ts";
import type { Program, Step } from "./step.ts";

/** The bundled capabilities whose descriptions do not have the form that `doneInWords` reads. */
const BUNDLED: Record<string, [done: string, noun: string]> = {
  "fs.delete": ["Deleted", "file"],
  "fs.move": ["Moved", "file"],
  "fs.copy": ["Copied", "file"],
  "fs.write": ["Wrote", "file"],
  "fs.archive": ["Packed", "archive"],
  "data.write": ["Wrote", "file"],
  "data.convert": ["Converted", "file"],
  "http.download": ["Downloaded", "file"],
  "http.request": ["Sent", "request"],
};

const REGULAR_VERBS =
  /^(add|approve|archive|assign|close|create|delete|disable|edit|enable|invite|lock|merge|move|publish|refund|remove|rename|reopen|replace|restart|restore|start|update|upload)$/;
const OTHER_VERBS = new Map([
  ["cancel", "cancelled"],
  ["label", "labelled"],
  ["send", "sent"],
  ["set", "set"],
  ["stop", "stopped"],
  ["tag", "tagged"],
]);

function pastTense(verb: string): string | undefined {
  return REGULAR_VERBS.test(verb) ? verb.replace(/e?$/, "ed") : OTHER_VERBS.get(verb);
}

const pluralOf = (noun: string): string =>
  /(s|x|ch|sh)$/.test(noun) ? `${noun}es` : `${noun.replace(/([^aeiou])y$/, "$1ie")}s`;

/** Whether each call's address names another one of these things, as `/issues/1` and `/issues/2` do. */
function isEachOnAnother(things: string, calls: JobStep[]): boolean {
  const targets = calls.map(({ attempts }) => {
    const [, url = ""] = attempts.at(-1)?.action.split(" ", 2) ?? [];
    return url.split(`/${things}/`)[1]?.split(/[/?]/, 1)[0];
  });
  return !targets.includes(undefined) && new Set(targets).size === calls.length;
}

/** Turns "Add a label to an issue" into "Added a label to 10 issues", or gives nothing if that may not be true. */
function doneInWords(description: string, count: number, calls: JobStep[]): string | undefined {
  const form = /^(\w+) ((?:an? )?[a-z ]+ (?:to|from|on|of) )?an? ([a-z]+)$/.exec(description.toLowerCase());
  const [, verb = "", middle = "", noun = ""] = form ?? [];
  const done = pastTense(verb);
  if (!done) return undefined;
  // Ten labels may all go to one issue.
  if (middle && !isEachOnAnother(pluralOf(noun), calls)) return undefined;
  return `${capitalized(done)} ${middle}${countOf(count, noun, pluralOf(noun))}`;
}

/** `description` is that of the step's capability. */
export function summarizeItems(step: JobStep, use: string, description = use): string {
  const items = step.children ?? [];
  const counts = step.item_statuses ?? countStatuses(items);
  const { succeeded = 0, failed = 0, unknown = 0, skipped = 0, pending = 0, blocked = 0, cancelled = 0 } = counts;
  const what = firstSentence(description) || use;
  const bundled = Object.hasOwn(BUNDLED, use) ? BUNDLED[use] : undefined;
  const madeCalls = items.filter(({ status }) => status === "succeeded");
  const done = bundled ? `${bundled[0]} ${countOf(succeeded, bundled[1])}` : doneInWords(what, succeeded, madeCalls);
  const others: [number, string][] = [
    [failed, "failed"],
    [unknown, "of unknown outcome"],
    [skipped, "skipped"],
    [pending + blocked + cancelled, "not run"],
  ];
  const rest = others.filter(([count]) => count > 0).map(([count, words]) => countOf(count, words, words));
  return [done ?? `${capitalized(what)}: ${countOf(succeeded, "done", "done")}`, ...rest].join(", ");
}

export const isBulkChange = (step: Step): boolean =>
  step.kind !== "value" && step.for_each !== undefined && step.effect !== "read";

/** One line for each `for_each` of changes that the job reached. `describe` gives a capability's description. */
export function bulkSummaries(program: Program, job: Job, describe: (use: string) => string | undefined): string[] {
  const ran = new Map(job.steps.map((step) => [step.id, step]));
  return program.steps.filter(isBulkChange).flatMap(({ id, use = "" }) => {
    const step = ran.get(id);
    const wasReached =
      step?.status === "succeeded" || step?.children?.some(({ attempts, children }) => attempts.length > 0 || children);
    return step && wasReached ? summarizeItems(step, use, describe(use)) : [];
  });
}

/** Whether a job's result is just the list of what the calls of a bulk change replied, which its summary stands for. */
export function resultIsBulkReplies({ steps, output }: Program): boolean {
  const named = typeof output === "string" ? /^\$\{\{\s*steps\.(\w+)\.output\s*\}\}$/.exec(output)?.[1] : undefined;
  const source = output === undefined ? steps.at(-1) : steps.find(({ id }) => id === named);
  return source !== undefined && isBulkChange(source);
}
