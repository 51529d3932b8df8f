import { BehestError } from "../core/errors.ts";
import { suggest } from "../core/suggest.ts";
import type { JobStep } from "../plan/job.ts";
import type { JobState } from "./job-state.ts";
import { isWithinStep } from "./step-paths.ts";

const wentWrong = ({ status }: JobStep) => status === "failed" || status === "unknown";

/** The innermost steps that went wrong and that a resumed job would come to again. */
export function unsettledSteps(state: JobState, steps = state.job.steps): JobStep[] {
  return steps.flatMap((step) => {
    if (state.isFinished(step)) return [];
    const inner = unsettledSteps(state, step.children ?? []);
    return inner.length === 0 && wentWrong(step) ? [step] : inner;
  });
}

/** Turns `--retry` and `--skip` into exact paths. It throws while an unknown step has been given neither. */
export function resolveDecisions(state: JobState, wanted: { retry: string[]; skip: string[] }) {
  const { job } = state;
  const open = unsettledSteps(state);
  const within = (outer: string) => {
    const found = open.filter(({ id }) => isWithinStep(id, outer)).map(({ id }) => id);
    if (found.length > 0) return found;
    throw new BehestError("invalid_argument", `Job ${job.id} has no failed or unknown step ${outer}.`, {
      suggestion: suggest(
        outer,
        open.map(({ id }) => id),
      ),
    });
  };
  const retry = new Set(wanted.retry.flatMap(within));
  const skip = new Set(wanted.skip.flatMap(within));
  const both = [...retry].find((path) => skip.has(path));
  if (both) {
    throw new BehestError("invalid_argument", `Step ${both} cannot be both retried and skipped.`, {
      suggestion: "Name each item by its own path, such as refunds[3].",
    });
  }
  const doubtful = open.filter(({ id, status }) => status === "unknown" && !retry.has(id) && !skip.has(id));
  if (doubtful[0]) {
    const lines = doubtful.map(({ id, attempts }) => `  ${id}: ${attempts.at(-1)?.action}`);
    const path = /^[\w/-]+$/.test(doubtful[0].id) ? doubtful[0].id : `'${doubtful[0].id}'`;
    throw new BehestError(
      "approval_required",
      ["It is not known whether these steps took effect:", ...lines].join("\n"),
      {
        suggestion: `Check each, then run \`behest jobs resume ${job.id} --retry ${path}\` if it did not, or \`--skip ${path}\` if it did.`,
        data: { job },
      },
    );
  }
  return { retry: [...retry], skip: [...skip] };
}
