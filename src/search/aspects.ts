import { scoreConcepts } from "./full-text.ts";
import type { Concept } from "./query.ts";
import type { SearchClause } from "./request.ts";
import { highest, normalize, rescale, type Scores, sum, topScores } from "./scores.ts";
import type { SearchIndex } from "./search-index.ts";
import type { Aspect } from "./selection.ts";
import { nameInNamespace, spaced, stem, wordsOf } from "./terms.ts";

// These weights are relative to the best match for all the request's words together, which scores 1.
const CLAUSE_WEIGHT = 0.4;
const NAME_WEIGHT = 0.4;
const EXACT_ID_WEIGHT = 10;

const DECAY = 0.2;
const NAMES_COMPARED = 12;
/** What a word counts for if only its stem matches, as "reels" does for a name with `reel`. */
const SAME_STEM_WEIGHT = 0.7;

export function splitByClause(concepts: Concept[]): Concept[][] {
  const positions = new Set(concepts.flatMap(({ clauses }) => [...clauses]));
  return [...positions].map((at) => concepts.filter(({ clauses }) => clauses.has(at)));
}

/** A name that the request spells out in full beats a longer one that only contains it. */
function nameScores(index: SearchIndex, concepts: Concept[], overall: Scores): Scores {
  const typed = new Set(concepts.map((concept) => concept.typed));
  const weightOfTerm = new Map(
    concepts.flatMap(({ variants, weight }) =>
      variants.map((variant) => [variant.term, Math.min(1, weight) * variant.weight]),
    ),
  );
  const match = (word: string) => (typed.has(word) ? 1 : SAME_STEM_WEIGHT * (weightOfTerm.get(stem(word)) ?? 0));
  return rescale(topScores(overall, NAMES_COMPARED), (score, key) => {
    const words = wordsOf(spaced(nameInNamespace(index.idOfKey(key) ?? "")));
    const share = words.reduce((total, word) => total + match(word) / words.length, 0);
    return NAME_WEIGHT * share ** 2 * score;
  });
}

/** How these capabilities match each word, each clause, and by name. */
export function textAspects(index: SearchIndex, concepts: Concept[], keys: number[]): Aspect[] {
  const byConcept = scoreConcepts(concepts, keys);
  const overall = sum(byConcept);
  const top = highest(overall);
  const clauses = splitByClause(concepts).map((clause) => {
    const scores = sum(clause.map((concept) => byConcept[concepts.indexOf(concept)] as Scores));
    // Squared, so that matching one clause well beats matching several a little.
    return normalize(scores, (CLAUSE_WEIGHT * highest(scores)) / top, 2);
  });
  const words = byConcept.map((scores) => rescale(scores, (score) => score / top));
  const names = nameScores(index, concepts, normalize(overall, 1));
  return [...words, ...clauses, names].map((scores) => ({ scores, decay: DECAY }));
}

/** The capabilities whose exact ids are written in the request. */
export function idAspect(index: SearchIndex, clauses: SearchClause[]): Aspect {
  const dotted = clauses.flatMap(({ text }) => text.match(/(?<![\w-])[\w-]+(?:\.[\w-]+)+/g) ?? []);
  const keys = dotted.flatMap((id) => index.keyOfId(id) ?? []);
  return { scores: new Map(keys.map((key) => [key, EXACT_ID_WEIGHT])), decay: 0 };
}
