import { expect, test } from "vitest";
import { agrees } from "./chores-judge.ts";

const original = { logs: [1], "logs/a.log": [2, "a"], "logs/b.log": [2, "b"] };
const HASH = "d41d8cd98f00b204e9800998ecf8427e";

test.each([
  ["logs/a.log\na.log\n12", "logs\nlogs/a.log\n", true],
  ["logs/a.log\nlogs/b.log", "logs/a.log\n", false],
  ["", "logs/a.log\n", false],
  ["logs/a.log", "", false],
  ["12", "  12 total\n", true],
  ["3", " 1 logs/a.log\n 2 logs/b.log\n 3 total\n", true],
  ["112", "12\n", false],
  [`logs/a.log\n${HASH}`, `${HASH}  logs/a.log\n`, true],
  ["logs/a.log", `${HASH}  logs/a.log\n`, false],
  ["3\nsome  text", "3:some text\n", true],
  ["other text", "some text\n", false],
])("the output %j against the gold's %j: %s", (output, gold, expected) => {
  const run = { tree: original, output };
  expect(agrees(run, { tree: original, output: gold, command: "find" }, { query: "in logs", original })).toBe(expected);
});

test("a change is judged by its tree alone", () => {
  const gold = { tree: { logs: [1] }, output: "", command: "rm logs/*" };
  const chore = { query: "empty logs", original };
  expect(agrees({ tree: { logs: [1] }, output: "logs/a.log" }, gold, chore)).toBe(true);
  expect(agrees({ tree: original, output: "" }, gold, chore)).toBe(false);
});
