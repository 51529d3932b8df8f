// What `jobs list --text` searches. It is kept apart from the events, which are large, and whose JSON escapes quotes
// and backslashes. SQLite knows the case of ASCII letters only, so the text is stored with its case already folded.

import type { JobEvent } from "../plan/job.ts";

/** A shorter word, such as `404` or `bad`, would match the start of some random id by chance. */
const SHORTEST_ID = 6;
/** A step's arguments are searched about as far as its command is shown. */
const ARGUMENT_CHARACTERS = 8192;
/** An input can be 64 MiB of piped data, which is too much to store and search a second time. */
const INPUT_CHARACTERS = 1024 * 1024;

/** Gives texts that differ only in case, or in how their accents are encoded, the same spelling. */
export const foldCase = (text: string): string => text.toLowerCase().toUpperCase().normalize();

/** The keys and the plain values in some data, at any depth, until they add up to `limit` characters. */
function textsIn(data: unknown, limit: number): string[] {
  const texts: string[] = [];
  let room = limit;
  const visit = (value: unknown): void => {
    if (typeof value !== "object" || value === null) {
      const text = String(value).slice(0, room);
      texts.push(text);
      room -= text.length + 1;
      return;
    }
    const parts = Array.isArray(value) ? value : Object.entries(value).flat();
    for (const part of parts) {
      if (room <= 0) return;
      visit(part);
    }
  };
  visit(data);
  return texts;
}

function textsOf(event: JobEvent): string[] {
  if (event.type === "job.started")
    return Object.entries(event.inputs).flatMap((input) => textsIn(input, INPUT_CHARACTERS));
  if (event.type !== "step.started") return "error" in event && event.error ? [event.error.message] : [];
  // A command shows its arguments quoted, so one with a quote or a backslash in it is not found there as it was given.
  const mayBeEscaped = /\\|%22|%27|%5C/.test(event.action);
  const escaped = mayBeEscaped ? textsIn(event.args, ARGUMENT_CHARACTERS).filter((text) => /['"\\]/.test(text)) : [];
  return [event.action, ...escaped];
}

/** The inputs, commands and errors in some events. */
export const searchableText = (events: JobEvent[]): string =>
  foldCase([...new Set(events.flatMap(textsOf))].join("\n"));

/** An SQL condition on `jobs`, with its parameters: each of these words is somewhere in the job, or starts its id. */
export function textCondition(text: string): { sql: string; parameters: Record<string, string> } {
  const words = [...new Set(foldCase(text).match(/\S+/g))];
  const conditions = words.map((word, index) => {
    const inTexts = `EXISTS (SELECT 1 FROM job_texts WHERE job = jobs.seq AND instr(text, @word${index}))`;
    const mayBeId = word.length >= SHORTEST_ID && /^[\dA-F]+$/.test(word);
    return mayBeId ? `(instr(jobs.id, lower(@word${index})) = 1 OR ${inTexts})` : inTexts;
  });
  const parameters = Object.fromEntries(words.map((word, index) => [`word${index}`, word]));
  return { sql: conditions.join(" AND ") || "1", parameters };
}
