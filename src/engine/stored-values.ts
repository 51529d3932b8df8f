import { type BlobRef, isBlob } from "../core/blob.ts";
import type { ErrorInfo } from "../core/errors.ts";
import { toJson, type Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import type { Job, JobEventBody, JobStep } from "../plan/job.ts";
import type { Program } from "../plan/step.ts";
import { holdsMark } from "../secrets/marks.ts";
import { alreadyMasked, type Masked } from "../secrets/masked.ts";
import type { Secrets } from "../secrets/secrets.ts";
import {
  blobBytes,
  contentOf,
  holdsBlob,
  isOuterBlob,
  isTooLargeToLoad,
  keepOutput,
  loadOnDemand,
  replaceBlobs,
} from "./inner-blobs.ts";
import { shortened } from "./shortened-step.ts";

const ACTION_CHARACTERS = 8192;
/** A job's result is given in full up to this size, and as a blob beyond it. */
const RESULT_BYTES = 16 * 1024 * 1024;

export const redactError = (secrets: Secrets, error: ErrorInfo): ErrorInfo => ({
  ...error,
  message: secrets.redact(error.message),
  suggestion: secrets.redact(error.suggestion),
});

export const clipAction = (action: string): string =>
  action.length > ACTION_CHARACTERS ? `${action.slice(0, ACTION_CHARACTERS)}…` : action;

/** An event as the log may hold it: with marks in place of secrets, and blobs in place of large values. */
export function maskEvent({ secrets, blobs }: Session, event: JobEventBody): Masked<JobEventBody> {
  switch (event.type) {
    case "step.finished":
    case "job.finished": {
      const output = secrets.mask(keepOutput(blobs, event.output));
      return alreadyMasked({ ...event, output, error: event.error && redactError(secrets, event.error) });
    }
    case "step.retrying":
      return alreadyMasked({ ...event, error: redactError(secrets, event.error) });
    case "step.waiting": {
      const { question, error } = event;
      const shown = question === undefined ? undefined : clipAction(secrets.redact(question));
      return alreadyMasked({ ...event, question: shown, error: error && redactError(secrets, error) });
    }
    case "job.waiting": {
      const questions = event.questions?.map((asked) => ({ ...asked, text: clipAction(secrets.redact(asked.text)) }));
      return alreadyMasked({ ...event, questions });
    }
    case "job.stopping": {
      const { failure } = event;
      return alreadyMasked({
        ...event,
        failure: failure && { ...failure, error: redactError(secrets, failure.error) },
      });
    }
    // `startOf` takes only masked arguments.
    case "step.started":
      return alreadyMasked({ ...event, action: clipAction(event.action), args: blobs.keep(event.args) });
    // What a call prints is redacted as it streams, a preview is masked as it is made, and the others hold no values from the job.
    case "step.log":
    case "step.expanded":
    case "job.started":
    case "job.resumed":
    case "job.continued":
    case "job.approved":
      return alreadyMasked(event);
  }
}

/** A stored plan with its real values. */
export function unmaskProgram(secrets: Secrets, { inputs, steps, output, optional }: Program): Program {
  const program = { inputs, steps, optional, ...(output !== undefined && { output }) };
  return holdsMark(toJson(program)) ? secrets.unmask(program) : program;
}

/** A finished step's output. A `for_each` is put together from its items, as the whole may be too large to load. */
export function storedOutputOf({ id, output, children }: JobStep, unmask: (output: Value) => Value): Value {
  const fromItems = output !== null && children?.[0]?.id === `${id}[0]`;
  return fromItems ? children.map((item) => storedOutputOf(item, unmask)) : unmask(output);
}

/** An output as expressions see it. A blob inside it that cannot be a value stays, and can be passed on to a stream. */
export function loadBlobs({ blobs }: Session, output: Value): Value {
  const outer = isBlob(output) ? blobs.load(output) : output;
  if (!holdsBlob(outer)) return outer;
  return isTooLargeToLoad(outer) ? loadOnDemand(blobs, outer) : replaceBlobs(outer, (blob) => contentOf(blobs, blob));
}

/** An output with the content of its blobs, masked, as far as that fits in a result. */
export function withContent({ secrets, blobs }: Session, output: Value): Value {
  if (isOuterBlob(output) && blobBytes(output) > RESULT_BYTES) return output;
  let room = RESULT_BYTES;
  return replaceBlobs(output, (blob: BlobRef): Value => {
    room -= blob.bytes;
    try {
      return room < 0 ? blob : secrets.mask(blobs.load(blob));
    } catch {
      return blob;
    }
  });
}

/** A job as callers get it. The session is opened only if the result is in a blob. */
export async function jobForCaller(job: Job, open: () => Session | Promise<Session>): Promise<Job> {
  const output = holdsBlob(job.output) ? withContent(await open(), job.output) : job.output;
  return { ...job, steps: job.steps.map(shortened), output };
}
