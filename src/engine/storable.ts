import type { Secrets } from "../drivers/secrets.ts";
import type { Session } from "../drivers/session.ts";
import type { ErrorInfo } from "../errors.ts";
import { isFields, mapValues, toJson, type Value } from "../expression/value.ts";
import { type Blob, isBlob } from "../plan/blob.ts";
import type { Happening, Job, JobStep } from "../plan/job.ts";
import type { Program } from "../plan/plan.ts";

const ACTION_CHARACTERS = 8192;
/** A job's result is given in full up to this size, and as a blob beyond it. */
const RESULT_BYTES = 16 * 1024 * 1024;

export const redacted = (secrets: Secrets, error: ErrorInfo): ErrorInfo => ({
  ...error,
  message: secrets.redact(error.message),
  suggestion: secrets.redact(error.suggestion),
});

export const clipped = (action: string): string =>
  action.length > ACTION_CHARACTERS ? `${action.slice(0, ACTION_CHARACTERS)}…` : action;

/** A happening as the log may hold it: secrets as their names, and large values as blobs. */
export function storable({ secrets, blobs }: Session, happening: Happening): Happening {
  switch (happening.type) {
    case "step.started":
      return { ...happening, action: clipped(happening.action), args: blobs.keep(happening.args) };
    case "step.finished":
    case "job.finished": {
      const { output, error } = happening;
      return { ...happening, output: secrets.mask(blobs.keep(output)), error: error && redacted(secrets, error) };
    }
    case "step.retrying":
      return { ...happening, error: redacted(secrets, happening.error) };
    default:
      return happening;
  }
}

/** A stored plan with its real values. */
export function unmasked({ secrets }: Session, { inputs, steps, output, optional }: Program): Program {
  const program = { inputs, steps, optional, ...(output !== undefined && { output }) };
  return toJson(program).includes("‹secret ")
    ? (secrets.unmask(program as unknown as Value) as unknown as Program)
    : program;
}

/** A finished step's output. A `for_each` is put together from its items, as the whole may be too large to load. */
export function outputOf({ id, status, output, children }: JobStep, unmask: (output: Value) => Value): Value {
  const fromItems = status === "succeeded" && children?.[0]?.id === `${id}[0]`;
  return fromItems ? children.map((item) => outputOf(item, unmask)) : unmask(output);
}

const holdsBlob = (value: Value): boolean =>
  typeof value === "object" && value !== null && (isBlob(value) || Object.values(value).some(holdsBlob));

function mapBlobs(value: Value, change: (blob: Blob) => Value): Value {
  if (!holdsBlob(value)) return value;
  if (isBlob(value)) return change(value);
  const deeper = (inner: Value) => mapBlobs(inner, change);
  return isFields(value) ? mapValues(value, deeper) : (value as Value[]).map(deeper);
}

/** A blob's content, or the blob itself if it is binary or too large to be a value. */
function contentOf({ blobs }: Session, blob: Blob): Value {
  try {
    return blobs.load(blob);
  } catch (error) {
    if ((error as Partial<ErrorInfo>).type === "validation_error") return blob;
    throw error;
  }
}

/** An output as expressions see it. A blob inside it that cannot be a value stays, and can be passed on to a stream. */
export function loaded(session: Session, output: Value): Value {
  return mapBlobs(isBlob(output) ? session.blobs.load(output) : output, (blob) => contentOf(session, blob));
}

/** The job with its result in place of the blob that holds it, where that is of a size to hand over. */
export async function withResult(job: Job, open: () => Session | Promise<Session>): Promise<Job> {
  if (!holdsBlob(job.output)) return job;
  const session = await open();
  let room = RESULT_BYTES;
  const show = (blob: Blob): Value => {
    room -= blob.bytes;
    try {
      return room < 0 ? blob : session.secrets.mask(session.blobs.load(blob));
    } catch {
      return blob;
    }
  };
  return { ...job, output: mapBlobs(job.output, show) };
}
