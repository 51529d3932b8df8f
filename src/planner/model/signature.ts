import type { Schema } from "../../core/schema.ts";
import { toJson } from "../../core/value.ts";
import { showType } from "../../expression/types.ts";
import type { Capability } from "../../plan/capability.ts";
import { type Input, isRequired } from "../../plan/inputs.ts";

/** A capability as the planner sees it. */
export interface Candidate {
  capability: Capability;
  output?: Schema;
  /** The output's shape was learned from past results, and is only a hint. */
  learned?: boolean;
}

/** How many characters each part of a signature may take, from the briefest to the fullest. */
export const DETAILS = [
  { description: 100, options: 8, type: 70, output: 160, notes: 0 },
  { description: 200, options: 16, type: 140, output: 400, notes: 50 },
  { description: 400, options: 40, type: 300, output: 900, notes: 140 },
];
export type Detail = (typeof DETAILS)[number];

/**
 * Text from outside, shortened and put on one line so that it cannot pose as a part of the prompt. It is never cut
 * inside a word, because half a secret would get past masking.
 */
export function clip(text: string, length: number): string {
  const line = text
    .slice(0, length * 4)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > length
    ? `${line.slice(0, length).replace(/ ?(?<![!-~])[!-~]+$| \S{0,20}$|[\ud800-\udbff]$/, "")}…`
    : line;
}

/** The deepest view of a type that fits. */
export function typeWithin(schema: Schema, length: number): string {
  const views = [3, 2, 1].map((depth) => showType(schema, depth));
  // All the field names without their types are of more use than half of them with.
  const bare = views.map((view) => view.replace(/: (string|number|integer|boolean|any)( \| null)?(?=,| \})/g, ""));
  return [views[0], ...bare].find((view) => view && view.length <= length) ?? clip(bare[1] as string, length);
}

const stem = (word: string) => word.toLowerCase().slice(0, 5);

/** The required inputs, and as many optional ones as there is room for: first those that the request seems to mean. */
export function shownInputs({ inputs }: Capability, request: string, options: number): [string, Input][] {
  const all = Object.entries(inputs);
  const optional = all.filter(([, input]) => !isRequired(input));
  const asked = new Set(request.match(/\p{L}{3,}/gu)?.map(stem));
  const hits = (text: string) =>
    (text.match(/\p{Lu}?\p{Ll}{2,}/gu) ?? []).filter((word) => asked.has(stem(word))).length;
  const score = ([name, input]: [string, Input]) =>
    3 * hits(name) + Math.min(2, hits(`${input.description} ${input.enum}`));
  const kept =
    optional.length > options ? optional.toSorted((a, b) => score(b) - score(a)).slice(0, options) : optional;
  return [...all.filter(([, input]) => isRequired(input)), ...optional.filter((entry) => kept.includes(entry))];
}

/** Such as `git.log(limit?: integer = 20) -> { hash, author }[]`, with what it does on the next lines. */
export function signature({ capability, output, learned }: Candidate, request: string, detail: Detail): string {
  const inputs = shownInputs(capability, request, detail.options);
  const parameters = inputs.map(([name, input]) => {
    const fallback = input.default === undefined ? "" : ` = ${clip(toJson(input.default), 30)}`;
    return `${clip(name, 80)}${isRequired(input) ? "" : "?"}: ${typeWithin(input, detail.type)}${fallback}`;
  });
  const result = output ? ` -> ${typeWithin(output, detail.output)}${learned ? " (as seen in past results)" : ""}` : "";
  const effect = capability.effect === "read" ? "" : ` [${capability.effect}]`;
  const notes = inputs.flatMap(([name, { description }]) =>
    detail.notes && typeof description === "string" ? `  ${clip(name, 80)}: ${clip(description, detail.notes)}` : [],
  );
  const about = `  ${clip(capability.description, detail.description)}${effect}`;
  return [`${capability.id}(${parameters.join(", ")})${result}`, about, ...notes].join("\n");
}
