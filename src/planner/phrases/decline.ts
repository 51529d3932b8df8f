import { BehestError } from "../../core/errors.ts";
import type { Capability } from "../../plan/capability.ts";
import { ASIDES } from "./lexicon.ts";
import { isGlue } from "./phrasings.ts";
import type { Miss } from "./reading.ts";
import { type Token, textOf } from "./tokens.ts";

const NEAREST = 3;

const isMeaningful = (token: Token): boolean =>
  !isGlue(token, true) && !ASIDES.has(token.concept) && !/^(,|and|next|'s)$/.test(token.concept);

/** Why no reading was found: the words that the closest attempts left over, or else what the closest one lacked. */
export function diagnose(
  tokens: Token[],
  misses: Miss[],
): { reason: string; unplaced: string[]; closest: Capability[] } {
  const placedBy = ({ clause, unplaced = [] }: Miss) =>
    clause.filter((token) => isMeaningful(token) && !unplaced.includes(token));
  const ranked = misses.toSorted((a, b) => placedBy(b).length - placedBy(a).length);
  const placed = new Set<Token>();
  const closest: Miss[] = [];
  for (const miss of ranked) {
    const words = placedBy(miss);
    if (words.length === 0 || words.some((token) => placed.has(token))) continue;
    for (const token of words) placed.add(token);
    closest.push(miss);
  }
  const runs: Token[][] = [];
  for (const [at, token] of tokens.entries()) {
    if (!isMeaningful(token) || placed.has(token)) continue;
    const run = runs.at(-1);
    if (run && run.at(-1) === tokens[at - 1]) run.push(token);
    else runs.push([token]);
  }
  const unplaced = runs.map(textOf);
  const { capability, missing, rival } = closest.find((miss) => miss.missing || miss.rival) ?? {};
  const reason =
    unplaced.length > 0
      ? `it cannot place ${unplaced.map((words) => `"${words}"`).join(", ")}`
      : missing
        ? `${capability?.id} also needs ${missing.join(" and ")}`
        : rival && rival !== capability
          ? `it could mean ${capability?.id} or ${rival.id}`
          : `it cannot tell for certain what "${textOf(tokens)}" asks for`;
  return { reason, unplaced, closest: closest.map((miss) => miss.capability) };
}

export function decline(reason: string, unplaced: string[], capabilities: Capability[]): BehestError {
  const nearest = [...new Set(capabilities)].slice(0, NEAREST).map(({ id, description, examples = [] }) => {
    const [first] = examples;
    return { id, description, example: typeof first === "object" ? first.say : first };
  });
  const lines = nearest.map(
    ({ id, description, example }) => `  ${id}: ${description}${example ? ` ("${example}")` : ""}`,
  );
  const message = [`With no model set, behest plans only what it fully understands, and ${reason}.`];
  if (lines.length > 0) message.push("The nearest capabilities:", ...lines);
  return new BehestError("config_error", message.join("\n"), {
    suggestion:
      "Reword it, with quotes around exact text, or set a model: `behest config model`, or OPENAI_BASE_URL and OPENAI_MODEL.",
    data: { unplaced, nearest },
  });
}
