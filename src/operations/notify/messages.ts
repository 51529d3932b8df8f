// What a person is told. It is made from the log, where secrets are masked already.

import { type Job, waitsForPerson } from "../../plan/job.ts";
import { withShortMarks } from "../../secrets/marks.ts";
import { alreadyMasked, type Masked } from "../../secrets/masked.ts";
import type { Message } from "../../store/notifications.ts";

/** Chat services refuse a long message, and the job's record has the rest. */
const LONGEST_LINE = 700;
const MOST_QUESTIONS = 3;

function clipped(text: string): string {
  const short = withShortMarks(text);
  return short.length > LONGEST_LINE ? `${short.slice(0, LONGEST_LINE).replace(/\p{Cs}$/u, "")}…` : short;
}

/** The text starts with the title, since many capabilities take only a text. */
function message(about: Omit<Message, "text">, lines: (string | undefined)[]): Masked<Message> {
  const details = lines.flatMap((line) => (line ? clipped(line) : []));
  return alreadyMasked({ ...about, text: [about.title, ...details].join("\n") });
}

export const pausedMessage = (schedule: string, reason: string): Masked<Message> =>
  message({ event: "paused", title: `The schedule ${schedule} is paused`, schedule }, [
    reason,
    `See: behest schedules show ${schedule}`,
  ]);

const subjectOf = ({ id }: Job, schedule: string | undefined): string =>
  schedule === undefined ? `Job ${id}` : `Job ${id} of the schedule ${schedule}`;

/** The message about a job that nobody chose to cancel. It counts as a failure, since the work was not done. */
export const cutShortMessage = (job: Job, schedule: string | undefined): Masked<Message> =>
  message({ event: "failed", title: `${subjectOf(job, schedule)} was cut short`, job: job.id, schedule }, [
    job.title,
    "It was cancelled, because the server or command that ran it was stopped.",
    `See: behest jobs show ${job.id}`,
  ]);

/** The message about a job that has stopped, if it has failed or waits for a person. */
export function jobMessage(job: Job, schedule: string | undefined): Masked<Message> | undefined {
  const subject = subjectOf(job, schedule);
  const about = { job: job.id, schedule };
  const toSee = `See: behest jobs show ${job.id}`;
  if (job.status === "failed" || job.status === "interrupted") {
    return message({ event: "failed", title: `${subject} failed`, ...about }, [job.title, job.error?.message, toSee]);
  }
  if (!waitsForPerson(job)) return undefined;
  const title = `${subject} is waiting for approval`;
  const questions = (job.questions ?? []).slice(0, MOST_QUESTIONS).map(({ text }) => text);
  return message({ event: "waiting", title, ...about }, [
    job.title,
    ...questions,
    toSee,
    `Approve: behest jobs approve ${job.id}`,
  ]);
}
