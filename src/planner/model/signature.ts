// Writes a capability for the prompt, as a typed signature with what it does.

import type { Schema } from "../../core/schema.ts";
import { toJson } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";
import { defaultsToWorkingFolder, type Input, isRequired } from "../../plan/inputs.ts";
import { matchesIn, shortType, type Terms } from "./short-type.ts";

/** A capability as the planner sees it. */
export interface Candidate {
  capability: Capability;
  output?: Schema;
  /** The output's shape was learned from past results, and is only a hint. */
  learned?: boolean;
}

/** How many optional inputs a signature may have, and about how many characters each of its other parts. */
export interface Detail {
  options: number;
  description: number;
  type: number;
  output: number;
  notes: number;
}

export const BRIEF: Detail = { options: 6, description: 100, type: 60, output: 130, notes: 0 };
export const FULLER: Detail = { options: 16, description: 200, type: 140, output: 400, notes: 70 };
export const FULLEST: Detail = { options: 40, description: 400, type: 400, output: 900, notes: 140 };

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

/** An alias is only an older name of another input. */
const inputsOf = ({ inputs }: Capability) => Object.entries(inputs).filter(([, input]) => !input.alias_of);

/** An input that a model is always shown, and must give. A small one would leave out where a step is to work. */
export const isEssential = (input: Input): boolean => isRequired(input) || defaultsToWorkingFolder(input);

/** The required inputs, and as many optional ones as there is room for: first those that the request seems to mean. */
export function shownInputs(capability: Capability, terms: Terms, options: number): [string, Input][] {
  const all = inputsOf(capability);
  const optional = all.filter(([, input]) => !isEssential(input));
  const worthOf = ([name, { description, enum: choices }]: [string, Input]) =>
    3 * matchesIn(name, terms) + Math.min(2, matchesIn(`${description} ${choices}`, terms)) + 1 / name.length;
  const ranked = optional.length > options ? optional.map((entry) => ({ entry, worth: worthOf(entry) })) : [];
  const left = ranked.sort((a, b) => b.worth - a.worth).slice(options);
  const kept = optional.filter((entry) => !left.some((each) => each.entry === entry));
  return [...all.filter(([, input]) => isEssential(input)), ...kept];
}

/** Such as `git.log(limit?: integer = 20) -> { hash: string }[]`, with what it does on the next lines. */
export function signature({ capability, output, learned }: Candidate, terms: Terms, detail: Detail): string {
  const inputs = shownInputs(capability, terms, detail.options);
  const parameters = inputs.map(([name, input]) => {
    const type = input.literal ? "literal" : shortType(input, detail.type, terms, true);
    const fallback = input.default === undefined ? "" : ` = ${clip(toJson(input.default), 30)}`;
    return `${clip(name, 80)}${isRequired(input) ? "" : "?"}: ${type}${fallback}`;
  });
  if (inputs.length < inputsOf(capability).length) parameters.push("…");
  const source = learned ? " (as seen in past results)" : "";
  const result = output ? ` -> ${shortType(output, detail.output, terms)}${source}` : "";
  const marks = [capability.effect !== "read" && capability.effect, capability.http?.paginate && "all pages"];
  const about = [
    clip(capability.description, detail.description),
    ...marks.flatMap((mark) => (mark ? `[${mark}]` : [])),
  ];
  const notes = inputs.flatMap(([name, { description }]) =>
    detail.notes && typeof description === "string" ? `  ${clip(name, 80)}: ${clip(description, detail.notes)}` : [],
  );
  return [`${capability.id}(${parameters.join(", ")})${result}`, `  ${about.join(" ")}`, ...notes].join("\n");
}

/** The size of a text in a request's body. */
export const bytesOf = (value: unknown): number => Buffer.byteLength(toJson(value));
