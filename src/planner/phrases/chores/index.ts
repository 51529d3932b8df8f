// Plans a chore on files by composing a selection with an action: "delete the .log files in logs older than 30 days".
// Unlike the rest of the phrase planner, it knows the bundled `fs` and `text` steps by name.
//
//   selections.ts, actions.ts   the wordings, in the notation of wording.ts, with the values of slots.ts
//   parse.ts                    reads a request as a run of wordings, which give the fields of a chore (chore.ts)
//   settle.ts                   refuses fields that do not go together, and fills in what goes unsaid
//   two-readings.ts             looks at the folder where the request leaves something open
//   steps.ts                    writes the steps

import { toJson } from "../../../core/value.ts";
import type { PlanDefinition } from "../../../plan/plan.ts";
import { decline } from "../decline.ts";
import type { ParseContext } from "../reading.ts";
import { wordsOf } from "../tokens.ts";
import { isChange } from "./chore.ts";
import { choresIn } from "./parse.ts";
import { settle } from "./settle.ts";
import { stepsOf } from "./steps.ts";
import { openQuestion } from "./two-readings.ts";

/** Gives nothing if the request is no such chore, and declines if it is one that has two readings. */
export function planChore(parsing: ParseContext, request: string, isQuestion: boolean): PlanDefinition | undefined {
  // Before the end, a question mark may be the wildcard of "log?", which splitting into words would lose.
  if (/\?\s+\S/.test(request)) return undefined;
  const words = wordsOf(request).filter(({ concept }) => concept !== ",");
  const chores = choresIn(words, parsing).flatMap((said) => settle(said, parsing.folder) ?? []);
  const [chore] = chores;
  const plans = new Set(chores.map((other) => toJson(stepsOf(other))));
  if (!chore || plans.size > 1 || (isQuestion && isChange(chore))) return undefined;

  const question = openQuestion(chore, parsing.folder);
  if (question) throw decline(question, [], []);
  // Where both readings give the same today, the plan keeps to the narrower one, as it may be run again.
  return { steps: stepsOf({ depth: 1, ...chore }) };
}
