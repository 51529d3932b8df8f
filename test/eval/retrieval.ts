import { parseArgs } from "node:util";
import { table } from "../../src/cli/views/table.ts";
import { mapValues } from "../../src/core/value.ts";
import { buildPrompt } from "../../src/planner/model/prompt.ts";
import { average, isHeldOut, scoreRanking } from "./retrieval-metrics.ts";
import { findSets, openSet } from "./sets.ts";

const OPTIONS = {
  embeddings: { type: "string" },
  "base-url": { type: "string" },
  "api-key-env": { type: "string" },
  json: { type: "boolean" },
};

async function scoreSet(set, settings) {
  const { behest, queries, notices, close } = await openSet(set, settings);
  try {
    const rows = [];
    for (const query of queries) {
      const found = (await behest.search(query.query, { limit: 20 })).map(({ id }) => id);
      const { candidates, named } = await buildPrompt(behest.context.catalog, { request: query.query, cwd: "/" });
      if (notices.some((notice) => notice.includes("words alone"))) throw new Error("Stopped: no embeddings.");
      rows.push({ heldOut: isHeldOut(query), scores: scoreRanking(query, found, candidates, named) });
    }
    const summarize = (some) => ({
      set: set.name,
      queries: some.length,
      scores: average(some.map((row) => row.scores)),
    });
    return { all: summarize(rows), held_out: summarize(rows.filter(({ heldOut }) => heldOut)) };
  } finally {
    await close();
  }
}

/** The sets as rows of percentages, and their mean, in which each set counts once. */
function toRows(sets) {
  const scored = sets.filter(({ queries }) => queries > 0);
  const queries = scored.reduce((total, set) => total + set.queries, 0);
  const mean = { set: "mean", queries, scores: average(scored.map(({ scores }) => scores)) };
  return [...scored, mean].map(({ scores, ...row }) => ({
    ...row,
    ...mapValues(scores, (score) => Number((100 * score).toFixed(1))),
  }));
}

/** Scores the product's own search, in a scratch home for each set. */
export async function evaluateRetrieval(folder, args) {
  const { values } = parseArgs({ args, options: OPTIONS });
  const embeddings = { name: values.embeddings, base_url: values["base-url"], api_key_env: values["api-key-env"] };
  const settings = values.embeddings ? { config: { model: { embeddings } }, env: process.env } : {};
  const sets = findSets(folder);
  if (sets.length === 0) throw new Error(`Neither ${folder} nor a folder in it has a tools.jsonl.`);

  const results = [];
  for (const set of sets) {
    console.error(`${set.name}…`);
    results.push(await scoreSet(set, settings));
  }
  const all = toRows(results.map((result) => result.all));
  const held_out = toRows(results.map((result) => result.held_out));
  if (values.json) console.log(JSON.stringify({ all, held_out }));
  else console.log(`All queries\n${table(all)}\n\nThe held-out half\n${table(held_out)}`);
}
