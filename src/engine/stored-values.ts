import { type BlobRef, isBlob } from "../core/blob.ts";
import type { ErrorInfo } from "../core/errors.ts";
import { isFields, mapValues, toJson, type Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import type { Job, JobEventBody, JobStep } from "../plan/job.ts";
import type { Program } from "../plan/step.ts";
import { holdsMark } from "../secrets/marks.ts";
import { alreadyMasked, type Masked } from "../secrets/masked.ts";
import type { Secrets } from "../secrets/secrets.ts";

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
      const output = secrets.mask(blobs.keep(event.output));
      return alreadyMasked({ ...event, output, error: event.error && redactError(secrets, event.error) });
    }
    case "step.retrying":
      return alreadyMasked({ ...event, error: redactError(secrets, event.error) });
    // `startOf` takes only masked arguments.
    case "step.started":
      return alreadyMasked({ ...event, action: clipAction(event.action), args: blobs.keep(event.args) });
    // What a call prints is redacted as it streams, and the others hold no values from the job.
    case "step.log":
    case "step.expanded":
    case "job.started":
    case "job.resumed":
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

const holdsBlob = (value: Value): boolean =>
  typeof value === "object" && value !== null && (isBlob(value) || Object.values(value).some(holdsBlob));

function mapBlobs(value: Value, change: (blob: BlobRef) => Value): Value {
  if (!holdsBlob(value)) return value;
  if (isBlob(value)) return change(value);
  const deeper = (inner: Value) => mapBlobs(inner, change);
  return isFields(value) ? mapValues(value, deeper) : (value as Value[]).map(deeper);
}

/** A blob's content, or the blob itself if it is binary or too large to be a value. */
function contentOf({ blobs }: Session, blob: BlobRef): Value {
  try {
    return blobs.load(blob);
  } catch (error) {
    if ((error as Partial<ErrorInfo>).type === "validation_error") return blob;
    throw error;
  }
}

/** An output as expressions see it. A blob inside it that cannot be a value stays, and can be passed on to a stream. */
export function loadBlobs(session: Session, output: Value): Value {
  return mapBlobs(isBlob(output) ? session.blobs.load(output) : output, (blob) => contentOf(session, blob));
}

/** The job with its result in place of the blob that holds it, where that is of a size to hand over. */
export async function withResult(job: Job, open: () => Session | Promise<Session>): Promise<Job> {
  if (!holdsBlob(job.output)) return job;
  const session = await open();
  let room = RESULT_BYTES;
  const show = (blob: BlobRef): Value => {
    room -= blob.bytes;
    try {
      return room < 0 ? blob : session.secrets.mask(session.blobs.load(blob));
    } catch {
      return blob;
    }
  };
  return { ...job, output: mapBlobs(job.output, show) };
}
