import fc from "fast-check";
import MiniSearch from "minisearch";
import { expect, test } from "vitest";
import { scoreConcepts } from "../../src/search/full-text.ts";
import { best, rarity } from "../../src/search/scores.ts";
import { ONCE } from "../../src/search/terms.ts";

test("best keeps what a stable sort would", () => {
  const property = fc.property(fc.array(fc.nat(5)), fc.nat(12), (scores, size) => {
    const sorted = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
    expect(new Set(best([...scores.keys()], (key) => scores[key], size).keys())).toEqual(
      new Set(sorted.slice(0, size)),
    );
  });
  fc.assert(property, { seed: 1 });
});

test("a shortlist scores as it would in MiniSearch's whole index", () => {
  const property = fc.property(fc.array(fc.nat(4), { minLength: 1, maxLength: 40 }), (counts) => {
    const whole = new MiniSearch({ fields: ["text"], searchOptions: { bm25: { k: 1.5, b: 0, d: 0 } } });
    whole.addAll(counts.map((count, id) => ({ id, text: `other ${"term ".repeat(count)}` })));
    const postings = Uint32Array.from(counts.flatMap((count, key) => (count ? [key, count * ONCE] : [])));
    const variant = { term: "term", weight: 1, postings, rarity: rarity(postings.length / 2, counts.length) };
    const keys = [...counts.keys()].filter((key) => key % 3 === 0);
    const [scores] = scoreConcepts([{ weight: 1, variants: [variant] }], keys);
    const expected = whole.search("term").filter(({ id }) => keys.includes(id));
    expect(scores).toEqual(new Map(expected.map(({ id, score }) => [id, expect.closeTo(score, 9)])));
  });
  fc.assert(property, { seed: 1 });
});
