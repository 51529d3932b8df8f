import { type Capability, namespaceOf } from "../plan/capability.ts";
import { gives, givesTerm, takes, takesTerm } from "./links.ts";
import { nameInNamespace, namespaceTerm, stem, termsOf, wordsOf } from "./terms.ts";

const MAX_TEXT = 4000;

/** `usualLength` is in terms. `b` is the BM25 parameter for how much less a word counts in a longer field than that. */
const FIELDS = {
  namespace: { weight: 1.5, usualLength: 1, b: 0.5 },
  name: { weight: 2.5, usualLength: 2, b: 0.5 },
  summary: { weight: 1.3, usualLength: 6, b: 0.5 },
  details: { weight: 0.6, usualLength: 20, b: 0.3 },
  examples: { weight: 1, usualLength: 12, b: 0.5 },
  inputs: { weight: 0.5, usualLength: 5, b: 0.6 },
  inputDescriptions: { weight: 0.45, usualLength: 15, b: 0.6 },
  outputs: { weight: 0.4, usualLength: 8, b: 0.6 },
};

type Field = keyof typeof FIELDS;

export const phrasings = ({ examples = [] }: Capability): string[] =>
  examples.map((example) => (typeof example === "string" ? example : example.say));

const textTerms = (...texts: unknown[]) =>
  termsOf(
    texts
      .flat(2)
      .filter((text) => typeof text === "string")
      .join("\n")
      .slice(0, MAX_TEXT)
      .replace(/https?:\/\/\S+/g, ""),
  );

function fieldsOf(capability: Capability): Record<Field, string[]> {
  const { id, description, output } = capability;
  const summaryEnd = description.search(/\n|\.\s|。|$/);
  const inputs = Object.values(capability.inputs);
  return {
    namespace: termsOf(namespaceOf(id)),
    // A name may be a stop word, such as `which`.
    name: [...new Set(wordsOf(nameInNamespace(id)).map(stem))],
    summary: textTerms(description.slice(0, summaryEnd)),
    details: textTerms(description.slice(summaryEnd)),
    examples: textTerms(phrasings(capability).map((phrasing) => phrasing.replace(/\{\w+\}/g, ""))),
    inputs: textTerms(
      Object.keys(capability.inputs),
      inputs.map((input) => input.enum),
    ),
    inputDescriptions: textTerms(inputs.map((input) => input.description)),
    outputs: textTerms(Object.keys((output?.items ?? output)?.properties ?? {})),
  };
}

/**
 * Each term's frequency as BM25F counts it: summed over the fields by their weights, and less in a field that is longer
 * than usual. The usual lengths are fixed, so that what is stored for one capability never depends on the others.
 */
export function frequencies(capability: Capability): Map<string, number> {
  const found = new Map<string, number>();
  for (const [field, terms] of Object.entries(fieldsOf(capability))) {
    const { weight, usualLength, b } = FIELDS[field as Field];
    const perMention = weight / (1 - b + (b * terms.length) / usualLength);
    for (const term of terms) found.set(term, (found.get(term) ?? 0) + perMention);
  }
  found.set(namespaceTerm(namespaceOf(capability.id)), 1);
  for (const link of takes(capability)) found.set(takesTerm(link), 1);
  for (const [link, strength] of gives(capability)) found.set(givesTerm(link), strength);
  return found;
}
