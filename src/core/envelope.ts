import { BehestError, type ErrorInfo } from "./errors.ts";

/** How the CLI and the HTTP API answer programs. */
export interface Envelope<Data = unknown> {
  version: "1.0";
  ok: boolean;
  command: string;
  duration_ms: number;
  data: Data;
  error?: ErrorInfo;
  job_id?: string;
  /** What the job's steps passed over. */
  notices?: string[];
}

/** What an envelope says of the job that its command ran. */
export type JobFields = Pick<Envelope, "job_id" | "notices">;

export function envelope(command: string, elapsedMs: number, outcome: { data: unknown } | BehestError): Envelope {
  const failed = outcome instanceof BehestError;
  const head = { version: "1.0", ok: !failed, command, duration_ms: Math.round(elapsedMs) } as const;
  if (!failed) return { ...head, data: outcome.data };
  // What only a job's log needs is no part of the envelope's released shape.
  const { fails_again, unset_secret, ...error } = outcome.info;
  return { ...head, data: outcome.data ?? {}, error };
}
