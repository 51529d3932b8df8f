/**
 * When a clause can be read in several ways, the reading with the lowest cost wins. Each assumption that a reading
 * makes adds to its cost, and each close match with an example takes a little off.
 */
export const COSTS = {
  /** For each further phrasing that explains some words, and each value that is known by its form alone. */
  modifier: 0.2,
  /** A word differs from the example's in its ending: "commit" for "commits". */
  otherEnding: 0.45,
  /** A value lacks the preposition that the example has: "git log src". */
  noCue: 0.5,
  /** The phrasing was made from an id or a description, and is no written example. */
  derived: 0.6,
  /** A plain word is taken as a value only because of where it stands. */
  guess: 1,
  /** For each clause, so that a request is cut as seldom as can be. */
  clause: 1,
  /** A request is read inside another: "save [the last 20 commits] to …". */
  nested: 2,
  /** A comma stands inside a clause. */
  skippedComma: 4,
  /** A list has one item, so a phrasing for one value fits better: "zip src to a.zip". */
  listOfOne: 0.5,
  sameWord: -0.04,
  sameGlue: -0.03,
  sameVerb: -0.3,
  /** The file has an extension that the input asks for. */
  sameExtension: -0.35,
  /** In a tie, the user's own capability goes before a bundled one. */
  notBundled: -0.01,
};
