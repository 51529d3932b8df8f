/** The liberties that a reading can take, and the signs that speak for it. */
export const COSTS = {
  modifier: 0.2,
  otherEnding: 0.45,
  noCue: 0.5,
  derived: 0.6,
  guess: 1,
  clause: 1,
  nested: 2,
  skippedComma: 4,
  sameWord: -0.04,
  sameGlue: -0.03,
  sameVerb: -0.3,
  sameExtension: -0.35,
  notBundled: -0.01,
};
