import { createHash } from "node:crypto";

/** Settings are chosen on one half of the queries, by the hash of their text, and checked on the other. */
export const isHeldOut = ({ query }) => createHash("sha256").update(query).digest().at(-1) % 2 === 1;

const discount = (rank) => 1 / Math.log2(rank + 2);
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

/** One query's scores, from 0 to 1. Every relevant tool is needed; one in `also` may stand in for the first. */
export function scoreRanking({ relevant, also = [] }, found, prompted, named = []) {
  const ranksIn = (ids) =>
    relevant.map((id, at) => ids.findIndex((other) => other === id || (at === 0 && also.includes(other))));
  const ranks = ranksIn(found);
  const within = (depth) => ranks.filter((rank) => rank >= 0 && rank < depth);
  return {
    "nDCG@5": total(within(5).map(discount)) / total(ranks.slice(0, 5).map((_, rank) => discount(rank))),
    "Recall@10": within(10).length / ranks.length,
    "Complete@20": Number(within(20).length === ranks.length),
    "In prompt": Number(!ranksIn(prompted).includes(-1)),
    Named: Number(!ranksIn([...prompted, ...named]).includes(-1)),
    "Top-1": Number(within(1).length > 0),
    "Top-5": Number(within(5).length > 0),
  };
}

export const average = (rows) =>
  Object.fromEntries(
    Object.keys(rows[0] ?? {}).map((name) => [name, total(rows.map((row) => row[name])) / rows.length]),
  );
