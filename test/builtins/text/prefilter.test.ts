import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { compilePattern } from "../../../src/builtins/text/pattern.ts";
import { findProgram } from "../../../src/platform/programs.ts";
import { library } from "../../support/library.ts";
import { records, seeded } from "../../support/trees.ts";

const CHARACTERS = [..."aabbksKS01 .-{é€😀É\u212a\u017f"];
const PARTS = [
  ..."aabbkS01 .é€😀",
  "\\.",
  "\\d",
  "\\w",
  "\\W",
  "\\s",
  "[ab]",
  "[^a]",
  "[a-z]",
  "[é0]",
  "\\pL",
  "\\x61",
];
const RE2_ONLY = ["[[:upper:]]", "\\Qa.\\E", "(?i)", "(?i:k)", "[]a]", "\\141", "{", "a{,2}", "\\x{e9}", "\\A", "\\z"];
const REPETITIONS = ["", "", "", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}", "+?"];

function randomPattern(random, parts, depth = 2) {
  const group = () => `(${random.pick(["", "?:"])}${randomPattern(random, parts, depth - 1)})`;
  const part = () => (depth > 0 && random.below(5) === 0 ? group() : random.pick(parts)) + random.pick(REPETITIONS);
  const branch = () =>
    random.pick(["", "", "", "^"]) + part() + random.several(3, part).join("") + random.pick(["", "", "", "$"]);
  return random.below(3) === 0 ? `${branch()}|${branch()}` : branch();
}

const randomLines = (random, count) =>
  Array.from({ length: count }, () => random.several(8, () => random.pick(CHARACTERS)).join(""));

test("a prefilter leaves out no line that matches, and most of those that do not", async () => {
  const random = seeded(1);
  const lines = randomLines(random, 150);
  const seen = { matching: 0, others: 0, leftOut: 0 };
  for (let round = 0; round < Number(process.env.SEEDS ?? 600); round++) {
    const regex = round % 8 > 0;
    const text = regex
      ? randomPattern(random, [...PARTS, ...PARTS, ...RE2_ONLY])
      : random.pick(lines).slice(0, 2).toWellFormed();
    const inputs = { pattern: text || "k", regex, ignore_case: random.below(3) === 0 };
    const pattern = await compilePattern(inputs).catch(() => undefined);
    const prefilter = pattern?.prefilter();
    for (const line of prefilter ? lines : []) {
      const [matches, passes] = [pattern.matches(line), prefilter(Buffer.from(line))(0) >= 0];
      if (matches && !passes) expect.fail(`${JSON.stringify(inputs)} leaves out ${JSON.stringify(line)}`);
      seen[matches ? "matching" : "others"]++;
      if (!passes) seen.leftOut++;
    }
  }
  expect(seen.matching).toBeGreaterThan(5000);
  expect(seen.leftOut).toBeGreaterThan(seen.others / 2);
});

test.each(["(a+)+b", "a(a|a)*b", "(a|aa){30}b", `${"(a|a)".repeat(40)}b`, "(.*a){20}b"])(
  "%s, which would make a backtracking search run for ever, ends",
  async (pattern) => {
    const { call, write } = await library();
    const path = write("long", `b${"a".repeat(20_000)}\n`);
    expect(await call("text.search", { path, pattern, regex: true })).toEqual([]);
  },
);

describe.skipIf(!findProgram("rg", process.env))("against ripgrep", () => {
  test.each(["\n", "\r\n"])("a file of many blocks, with a line longer than one, and %j", async (lineEnd) => {
    const { call, write } = await library();
    const random = seeded(lineEnd.length);
    const filler = () => "_".repeat(random.below(3000));
    const lines = randomLines(random, 400).flatMap((line) => [line, filler()]);
    const path = write("big.log", `\ufeff${lines.with(301, `${"_".repeat(300_000)}ab0`).join(lineEnd)}`);
    for (let round = 0; round < 12; round++) {
      const pattern = `${random.pick(["a", "k", "é", "\\d"])}(${randomPattern(random, PARTS)})`;
      const ignoreCase = round % 3 === 0;
      const argv = ["--crlf", "-n", ignoreCase ? "-i" : "-s", "-e", pattern, path];
      const expected = records(spawnSync("rg", argv, { encoding: "utf8" }).stdout, /\r?\n/);
      const rows = await call("text.search", { path, pattern, regex: true, ignore_case: ignoreCase });
      expect(
        rows.map(({ line, text }) => `${line}:${text}`),
        pattern,
      ).toEqual(expected);
    }
  });
});
