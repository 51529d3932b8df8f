import { BehestError } from "../core/errors.ts";
import { suggest } from "../core/suggest.ts";
import { type Job, type JobStep, wentWrong } from "../plan/job.ts";
import type { JobState } from "./job-state.ts";
import { isWithinStep, outerPaths } from "./step-paths.ts";

/** The innermost steps that went wrong, with those that the plan went on from. */
export function stepsGoneWrong(steps: JobStep[]): JobStep[] {
  return steps.flatMap((step) => {
    const inner = step.status === "skipped" ? [] : stepsGoneWrong(step.children ?? []);
    return inner.length === 0 && wentWrong(step) ? [step] : inner;
  });
}

/**
 * The innermost steps that went wrong and that a resumed job would come to again. `reopened` are the paths of finished
 * steps that it enters all the same.
 */
export function unsettledSteps(state: JobState, reopened = new Set<string>(), steps = state.job.steps): JobStep[] {
  return steps.flatMap((step) => {
    if (state.isFinished(step) && !reopened.has(step.id)) return [];
    const inner = unsettledSteps(state, reopened, step.children ?? []);
    return inner.length === 0 && wentWrong(step) ? [step] : inner;
  });
}

/** The paths of those candidates that a path given by a person covers. It throws if there are none. */
function pathsWithin(job: Job, outer: string, candidates: JobStep[]): string[] {
  const paths = candidates.map(({ id }) => id);
  const found = paths.filter((path) => isWithinStep(path, outer));
  if (found.length > 0) return found;
  throw new BehestError("invalid_argument", `Job ${job.id} has no failed or unknown step ${outer}.`, {
    suggestion: paths.length > 0 ? suggest(outer, paths) : "Resume it without --retry or --skip.",
  });
}

function undecidedError(job: Job, doubtful: JobStep[]): BehestError {
  const lines = doubtful.map(({ id, attempts }) => `  ${id}: ${attempts.at(-1)?.action}`);
  const { id } = doubtful[0] as JobStep;
  const path = /^[\w/-]+$/.test(id) ? id : `'${id}'`;
  return new BehestError(
    "approval_required",
    ["It is not known whether these steps took effect:", ...lines].join("\n"),
    {
      suggestion: `Check each, then run \`behest jobs resume ${job.id} --retry ${path}\` if it did not, or \`--skip ${path}\` if it did.`,
      data: { job },
    },
  );
}

/** Turns `--retry` and `--skip` into exact paths. It throws while an unknown step has been given neither. */
export function resolveDecisions(state: JobState, wanted: { retry: string[]; skip: string[] }) {
  const { job } = state;
  const retriable = [...unsettledSteps(state), ...stepsGoneWrong(job.steps)];
  const retry = new Set(wanted.retry.flatMap((path) => pathsWithin(job, path, retriable)));
  const open = unsettledSteps(state, new Set([...retry].flatMap(outerPaths)));
  const skip = new Set(wanted.skip.flatMap((path) => pathsWithin(job, path, open)));
  const approval = [...skip].find((path) => state.definitionOf(path)?.kind === "approve");
  if (approval) {
    throw new BehestError("invalid_argument", `Step ${approval} is an approval, which cannot be skipped.`, {
      suggestion: "Resume without --skip, and the job asks again.",
    });
  }
  const both = [...retry].find((path) => skip.has(path));
  if (both) {
    throw new BehestError("invalid_argument", `Step ${both} cannot be both retried and skipped.`, {
      suggestion: "Name each item by its own path, such as refunds[3].",
    });
  }
  const doubtful = open.filter(({ id, status }) => status === "unknown" && !retry.has(id) && !skip.has(id));
  if (doubtful.length > 0) throw undecidedError(job, doubtful);
  return { retry: [...retry], skip: [...skip] };
}
