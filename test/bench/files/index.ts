// Searching and finding files, as whole processes, beside the best tool and a plain Node loop.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, inScratch, interleaved, report } from "../measure.ts";
import { EXPRESSION, FOLDER, log, tree, WORD } from "./inputs.ts";

const FLOOR = join(import.meta.dirname, "floor.cjs");

const searchTree = (files, { regex }) => {
  const [path, pattern] = [tree(files), regex ? EXPRESSION : WORD];
  return {
    work: `${regex ? "a regular expression" : "a word"} in ${files.toLocaleString("en")} files`,
    rounds: files > 1000 ? 3 : undefined,
    tool: ["rg", "--files-with-matches", "--no-ignore", pattern, path],
    floor: ["files", path, pattern, ...(regex ? ["regex"] : [])],
    behest: ["text", "files", "--path", path, "--pattern", pattern, ...(regex ? ["--regex"] : [])],
  };
};

const searchLog = (megabytes) => ({
  work: `a word in a log of ${megabytes.toLocaleString("en")} MB`,
  rounds: megabytes > 1000 ? 3 : undefined,
  tool: ["rg", "--line-number", WORD, log(megabytes)],
  floor: ["lines", log(megabytes), WORD],
  behest: ["text", "search", "--path", log(megabytes), "--pattern", WORD],
});

const findFiles = (files) => ({
  work: `*.md among ${files.toLocaleString("en")} files`,
  tool: ["find", tree(files), "-type", "f", "-iname", "*.md"],
  floor: ["find", tree(files), ".md"],
  behest: ["fs", "find", "--path", tree(files), "--glob", "*.md"],
});

async function measure(home, { work, rounds = 5, tool, floor, behest }) {
  const env = { PATH: process.env.PATH, HOME: home, BEHEST_HOME: home };
  const run = (program, ...args) =>
    spawnSync(program, args, { cwd: FOLDER, env, maxBuffer: 2 ** 30, encoding: "utf8" });
  const node = (...args) => run(process.execPath, ...args);

  const [probe, peakFile] = [join(home, "probe.cjs"), join(home, "peak")];
  const notePeak = `require("fs").writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on("exit", () => ${notePeak});`);
  const rows = JSON.parse(node("--require", probe, CLI, ...behest, "--format", "json").stdout).data;
  assert.equal(rows.length, Number(node(FLOOR, ...floor).stdout));

  const hasTool = !run(tool[0], "--version").error;
  const works = {
    ...(hasTool && { tool: () => run(...tool) }),
    loop: () => node(FLOOR, ...floor),
    behest: () => node(CLI, ...behest, "--format", "json"),
  };
  const times = await interleaved(works, rounds);
  return {
    work,
    found: String(rows.length),
    "best tool": tool[0],
    ...times,
    "× tool": hasTool ? times.behest / times.tool : "",
    "× loop": times.behest / times.loop,
    "peak MB": Number(readFileSync(peakFile, "utf8")) / 1024,
  };
}

export async function run() {
  const cases = [
    ...[250, 25_000].flatMap((files) => [false, true].map((regex) => searchTree(files, { regex }))),
    ...[1.5, 150, 1500].map(searchLog),
    ...[250, 25_000].map(findFiles),
  ];
  const rows = [];
  for (const one of cases) rows.push(await inScratch((home) => measure(home, one)));
  report(rows);
  console.log(`The inputs stay in ${FOLDER} for the next run. They take 2.3 GB.\n`);
}
