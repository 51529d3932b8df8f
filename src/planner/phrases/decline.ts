// Explains why a request is declined, and names the capabilities that came nearest.

import { BehestError } from "../../core/errors.ts";
import type { Capability } from "../../plan/capability.ts";
import { ASIDES } from "./lexicon.ts";
import { isGlue } from "./phrasings.ts";
import type { Miss } from "./reading.ts";
import { type Token, textOf } from "./tokens.ts";

const NEAREST = 3;

const isMeaningful = (token: Token): boolean =>
  !isGlue(token, true) && !ASIDES.has(token.concept) && !/^(,|and|next|'s)$/.test(token.concept);

/** The misses that together explain the most words, with no word explained twice. */
function closestMisses(misses: Miss[]): { closest: Miss[]; placed: Set<Token> } {
  const placedBy = ({ clause, unplaced = [] }: Miss) =>
    clause.filter((token) => isMeaningful(token) && !unplaced.includes(token));
  const placed = new Set<Token>();
  const closest: Miss[] = [];
  for (const miss of misses.toSorted((a, b) => placedBy(b).length - placedBy(a).length)) {
    const words = placedBy(miss);
    if (words.length === 0 || words.some((token) => placed.has(token))) continue;
    for (const token of words) placed.add(token);
    closest.push(miss);
  }
  return { closest, placed };
}

/** The words that nothing explained, with neighbours joined into phrases. */
function unplacedPhrases(tokens: Token[], placed: Set<Token>): string[] {
  const runs: Token[][] = [];
  for (const [at, token] of tokens.entries()) {
    if (!isMeaningful(token) || placed.has(token)) continue;
    const run = runs.at(-1);
    if (run && run.at(-1) === tokens[at - 1]) run.push(token);
    else runs.push([token]);
  }
  return runs.map(textOf);
}

function reasonFor(tokens: Token[], unplaced: string[], closest: Miss[]): string {
  if (unplaced.length > 0) return `it cannot place ${unplaced.map((words) => `"${words}"`).join(", ")}`;
  const { capability, missing, rival } = closest.find((miss) => miss.missing || miss.rival) ?? {};
  if (missing) return `${capability?.id} also needs ${missing.join(" and ")}`;
  if (rival && rival !== capability) return `it could mean ${capability?.id} or ${rival.id}`;
  return `it cannot tell for certain what "${textOf(tokens)}" asks for`;
}

/** Why no reading was found: the words that the closest attempts left over, or else what the closest one lacked. */
export function diagnose(tokens: Token[], misses: Miss[]) {
  const { closest, placed } = closestMisses(misses);
  const unplaced = unplacedPhrases(tokens, placed);
  return { reason: reasonFor(tokens, unplaced, closest), unplaced, closest: closest.map((miss) => miss.capability) };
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
