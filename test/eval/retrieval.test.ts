import { expect, test, vi } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { evaluateRetrieval } from "./retrieval.ts";
import { scoreRanking } from "./retrieval-metrics.ts";

test("scores a ranking", () => {
  expect(scoreRanking({ relevant: ["a", "b"] }, ["x", "a"], ["a", "b"])).toEqual({
    "nDCG@5": expect.closeTo(0.387, 3),
    "Recall@10": 0.5,
    "Complete@20": 0,
    "In prompt": 1,
    Named: 1,
    "Top-1": 0,
    "Top-5": 1,
  });
  expect(scoreRanking({ relevant: ["a"], also: ["b"] }, ["b"], [])).toMatchObject({ "nDCG@5": 1, "In prompt": 0 });
});

test("evaluates a set whose tools are named in any way", async () => {
  const { write, cwd } = sandbox();
  const lines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
  const tools = { "GET /pets/{id}": "Fetch a pet", ".": "Source a script", "[": "Evaluate a condition" };
  write("tools.jsonl", lines(Object.entries(tools).map(([id, description]) => ({ id, description }))));
  const queries = { pet: "GET /pets/{id}", script: ".", condition: "[", "list files": "[" };
  write("queries.jsonl", lines(Object.entries(queries).map(([query, id]) => ({ query, relevant: [id] }))));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  await evaluateRetrieval(cwd, ["--json"]);
  expect(JSON.parse(log.mock.calls[0][0]).all.at(-1)).toMatchObject({ set: "mean", queries: 4, "Top-1": 75 });
});
