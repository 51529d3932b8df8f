import type { Database } from "../store/database.ts";
import { idOfKey, keyOfId } from "../store/search.ts";
import { scoreConcepts } from "./full-text.ts";
import type { Concept } from "./query.ts";
import type { SearchClause } from "./request.ts";
import { highest, leaders, normalize, rescale, type Scores, sum } from "./scores.ts";
import type { Aspect } from "./selection.ts";
import { nameInNamespace, spaced, stem, wordsOf } from "./terms.ts";

// Worth is on the scale where the best match for all the request's words together scores 1.
const CLAUSE = 0.4;
const WHOLE_NAME = 0.4;
const VERY_ID = 10;

const FADES = 0.2;
const NAMES_COMPARED = 12;
/** "reels" for a name that says `reel`. */
const OTHER_ENDING = 0.7;

export function splitByClause(concepts: Concept[]): Concept[][] {
  const positions = new Set(concepts.flatMap(({ clauses }) => [...clauses]));
  return [...positions].map((at) => concepts.filter(({ clauses }) => clauses.has(at)));
}

/** A name that the request spells out in full beats a longer one that only contains it. */
function nameScores(db: Database, concepts: Concept[], whole: Scores): Scores {
  const typed = new Set(concepts.map((concept) => concept.typed));
  const asked = new Map(
    concepts.flatMap(({ variants, weight }) =>
      variants.map((variant) => [variant.term, Math.min(1, weight) * variant.weight]),
    ),
  );
  const match = (word: string) => (typed.has(word) ? 1 : OTHER_ENDING * (asked.get(stem(word)) ?? 0));
  return rescale(leaders(whole, NAMES_COMPARED), (score, key) => {
    const words = wordsOf(spaced(nameInNamespace(idOfKey(db, key) ?? "")));
    const share = words.reduce((total, word) => total + match(word) / words.length, 0);
    return WHOLE_NAME * share ** 2 * score;
  });
}

/** How these capabilities match each word, each clause, and by name. */
export function textAspects(db: Database, concepts: Concept[], keys: number[]): Aspect[] {
  const raw = scoreConcepts(concepts, keys);
  const whole = sum(raw);
  const top = highest(whole);
  const clauses = splitByClause(concepts).map((clause) => {
    const scores = sum(clause.map((concept) => raw[concepts.indexOf(concept)] as Scores));
    // Squared, so that matching one clause well beats matching several a little.
    return normalize(scores, (CLAUSE * highest(scores)) / top, 2);
  });
  const words = raw.map((scores) => rescale(scores, (score) => score / top));
  const names = nameScores(db, concepts, normalize(whole, 1));
  return [...words, ...clauses, names].map((scores) => ({ scores, fades: FADES }));
}

/** The capabilities whose very ids are in the request. */
export function idAspect(db: Database, clauses: SearchClause[]): Aspect {
  const dotted = clauses.flatMap(({ text }) => text.match(/(?<![\w-])[\w-]+(?:\.[\w-]+)+/g) ?? []);
  const keys = dotted.flatMap((id) => keyOfId(db, id) ?? []);
  return { scores: new Map(keys.map((key) => [key, VERY_ID])), fades: 0 };
}
