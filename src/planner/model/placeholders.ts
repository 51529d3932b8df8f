import type { Fault } from "../../core/errors.ts";
import { findPlainMark } from "../../secrets/marks.ts";
import type { Literal } from "../literals.ts";

/** What a model writes when it lacks a value. */
const PLACEHOLDERS = [
  /(^|[\\/])path[\\/_]to[\\/_]/i,
  /^(<[\w -]+>|\{\{? ?[a-z_][\w ]* ?\}?\}|\[[A-Za-z_]+[ _][\w ]+\]|\.{3}|x{3,}|\?+|placeholder|TBD|change_?me|replace_?me)$/i,
  /(^|[/=@])(your|insert|enter)[_-][\w-]+($|[/.&@])/i,
  /[/=]<[\w -]+>/,

  /^https?:\/\/(www\.)?example\.(com|org)\/?$/,
];

function isPlaceholder(text: string, request: string): boolean {
  if (text.includes("\n")) return false;
  const matches = PLACEHOLDERS.map((pattern) => pattern.exec(text)?.[0].replace(/^[/=@]|[/.&@]$/g, ""));
  return [...matches, findPlainMark(text)].some(
    (found) => found && !request.toLowerCase().includes(found.toLowerCase()),
  );
}

/** The arguments that stand in for a value which the request did not give. */
export const placeholders = (literals: Literal[], request: string): Fault[] =>
  literals
    .filter(({ name, kind, input }) => name !== undefined && kind !== "constant" && !input?.enum)
    .filter(({ text }) => isPlaceholder(text, request))
    .map(({ place, text }) => ({
      place,
      message: `\`${text}\` is a placeholder, not a value from the request`,
      suggestion: "give the real value, or ask a question for it",
    }));

/** `id`, `movie_id` or `movieId`. */
export const namesAnId = (name: string): boolean => /(^|[_-])(id|ID)$|[a-z](Id|ID)$/.test(name);
