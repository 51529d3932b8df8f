import { open } from "node:fs/promises";
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Behest } from "../../behest.ts";
import { isBlob } from "../../core/blob.ts";
import type { BehestError } from "../../core/errors.ts";
import { toJson, toText, type Value } from "../../core/value.ts";
import type { Inspection } from "../../operations/handlers/catalog.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import { hasEnded, type Job, waitsForPerson } from "../../plan/job.ts";
import { FULLEST, signature } from "../../planner/model/signature.ts";

// All that a tool gives lands in a model's context, so these views are brief, and say what they leave out.

export const PAGE_BYTES = 16_000;
const MOST_STEPS = 50;
const MOST_PENDING = 20;
const MOST_CHANGES = 5;
const ACTION_CHARACTERS = 300;
const UTF8_LONGEST = 4;

export interface ToolResult {
  data: unknown;
  job_id?: string;
  notices?: string[];
  clipped?: OutputPage["clipped"];
}

interface OutputPage {
  output: Value;
  clipped?: { bytes: number; offset: number; next_offset?: number; next?: string };
}

const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}… (clipped)` : text;

/** Of many steps, the notable ones are shown first. */
function limitSteps<Step>(steps: Step[], isNotable: (step: Step) => boolean) {
  if (steps.length <= MOST_STEPS) return { steps };
  const ranked = [...steps.filter(isNotable), ...steps.filter((step) => !isNotable(step))];
  return { steps: ranked.slice(0, MOST_STEPS), steps_left_out: steps.length - MOST_STEPS };
}

export function planView({ plan, verdict }: PlanWithVerdict) {
  const steps = plan.steps.map(({ id, use, effect, action }) => ({
    id,
    use,
    effect,
    action: action && clip(action, ACTION_CHARACTERS),
  }));
  const inputs = Object.keys(plan.inputs).length > 0 ? plan.inputs : undefined;
  const doubts = plan.doubts?.slice(0, MOST_STEPS).map(({ message }) => clip(message, ACTION_CHARACTERS));
  return {
    plan: { id: plan.id, effect: plan.effect, inputs, doubts, ...limitSteps(steps, ({ effect }) => effect !== "read") },
    verdict: { action: verdict.action, reasons: verdict.reasons.slice(0, MOST_STEPS) },
  };
}

export function capabilityView(capability: Inspection) {
  const { id, description, effect, inputs, output, available, requires, related } = capability;
  const head = { id, effect, ...(!available && { missing: requires ?? "a program that a step needs" }) };
  const whole = { ...head, description, inputs, output, related };
  if (toJson(whole).length <= PAGE_BYTES) return whole;
  const brief = signature({ capability, output }, new Set(), { ...FULLEST, options: 200 });
  return { ...head, signature: clip(brief, PAGE_BYTES), clipped: "The schemas are too long to give whole." };
}

async function readSlice(file: string, offset: number, length: number) {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, offset);
    return { slice: buffer.subarray(0, bytesRead), bytes: (await handle.stat()).size };
  } finally {
    await handle.close();
  }
}

/** An output whole if it is small, and otherwise a piece of its text that ends between two characters. */
export async function pageOf(behest: Behest, job: Job, step?: string, offset = 0): Promise<OutputPage> {
  const whole = Buffer.from(step === undefined ? toText(job.output) : "");
  if (step === undefined && offset === 0 && whole.length <= PAGE_BYTES && !isBlob(job.output))
    return { output: job.output };
  const stored = await behest.jobs.output(job.id, { step });
  if (isBlob(stored.output) && stored.output.parse === "binary") return { output: stored.output };
  const text = step === undefined ? whole : Buffer.from(toText(stored.output));
  const length = PAGE_BYTES + UTF8_LONGEST;
  const { slice, bytes } = stored.file
    ? await readSlice(stored.file, offset, length)
    : { slice: text.subarray(offset, offset + length), bytes: text.length };
  if (!stored.file && offset === 0 && bytes <= PAGE_BYTES) return { output: stored.output };

  let end = Math.min(PAGE_BYTES, slice.length);
  while (end < slice.length && (slice.readUInt8(end) & 0xc0) === 0x80) end++;
  const next_offset = offset + end < bytes ? offset + end : undefined;
  const next =
    next_offset === undefined ? undefined : `Call job with ${toJson({ id: job.id, step, offset: next_offset })}.`;
  return { output: slice.toString("utf8", 0, end), clipped: { bytes, offset, next_offset, next } };
}

/** A `for_each` can give a notice for every item, and a model need not read them all. */
export function noticesOf({ notices }: Job): string[] | undefined {
  if (!notices || notices.length <= MOST_STEPS) return notices;
  return [...notices.slice(0, MOST_STEPS), `There are ${notices.length - MOST_STEPS} more notices.`];
}

/** The start of a preview, without its diffs: those are for the person who approves it. */
function previewView({ pending, later, questions }: Job) {
  if (!pending) return undefined;
  const withProblemsFirst = [...pending.filter(({ problem }) => problem), ...pending.filter(({ problem }) => !problem)];
  const shown = pending.length > MOST_PENDING ? withProblemsFirst.slice(0, MOST_PENDING) : pending;
  return {
    pending: shown.map(({ step, use, effect, action, changes, problem, uncertain }) => ({
      step,
      use,
      effect,
      action: clip(action, ACTION_CHARACTERS),
      changes: changes?.slice(0, MOST_CHANGES).map(({ path, change, to }) => ({ path, change, to })),
      changes_left_out: changes && changes.length > MOST_CHANGES ? changes.length - MOST_CHANGES : undefined,
      problem: problem && clip(problem, ACTION_CHARACTERS),
      uncertain: uncertain && clip(uncertain, ACTION_CHARACTERS),
    })),
    questions: questions
      ?.slice(0, MOST_PENDING)
      .map((asked) => ({ ...asked, text: clip(asked.text, ACTION_CHARACTERS) })),
    pending_left_out: pending.length - shown.length || undefined,
    later: later?.slice(0, MOST_STEPS),
  };
}

export async function jobView(behest: Behest, job: Job): Promise<ToolResult> {
  const { id, plan_id, status, error } = job;
  const { output, clipped } = await pageOf(behest, job);
  const steps = job.steps.map(({ id, status, error }) => ({
    id,
    status,
    error: error && clip(error.message, ACTION_CHARACTERS),
  }));
  const goesOn = job.wakes_at ? `It waits until ${job.wakes_at}.` : "It goes on.";
  const meanwhile = waitsForPerson(job) ? "It waits for a person." : goesOn;
  const next = hasEnded(job) ? undefined : `${meanwhile} Call job with ${toJson({ id, wait: 45 })} for its result.`;
  const listed = limitSteps(steps, ({ status }) => status !== "succeeded" && status !== "blocked");
  const failure = error && { ...error, message: clip(error.message, PAGE_BYTES / 4) };
  return {
    data: { job: { id, plan_id, status, output, error: failure, ...listed, ...previewView(job) }, next },
    job_id: id,
    notices: noticesOf(job),
    clipped,
  };
}

/** The text keeps a long integer's digits. The structured content has it as a string, as hosts would round it. */
function toResult(body: object, isError: boolean): CallToolResult {
  const structured = JSON.stringify(body, (_, value) => (typeof value === "bigint" ? String(value) : value));
  return { content: [{ type: "text", text: toJson(body) }], structuredContent: JSON.parse(structured), isError };
}

export const success = ({ data, ...rest }: ToolResult): CallToolResult => toResult({ ok: true, ...rest, data }, false);

export function failure({ info, data }: BehestError): CallToolResult {
  const { plan, verdict, job, job_id, notices, link, question, next } = (data ?? {}) as Partial<PlanWithVerdict> &
    Record<string, unknown>;
  const shown = plan && verdict && planView({ plan, verdict });
  const error = { ...info, message: clip(info.message, PAGE_BYTES / 2) };
  return toResult({ ok: false, error, job_id, notices, data: { ...shown, job, link, question, next } }, true);
}
