import { expect, test } from "vitest";
import { FileRaces } from "../../src/engine/file-races.ts";
import { stepFinder } from "../../src/engine/step-paths.ts";
import { compile } from "./simulation.ts";

const program = compile({
  steps: [
    { id: "a", use: "lab.write", for_each: [0, 1] },
    { id: "b", use: "lab.write", after: ["a"] },
    { id: "c", use: "lab.write", after: ["b"] },
    { id: "pair", use: "lab.pair", for_each: [0, 1] },
  ],
});

test.each([
  ["items of one step", "a[0] /f, a[1] /f", false],
  ["a step that follows through another", "a[0] /f, c /f", false],
  ["steps of one nested plan", "pair[0]/first /f, pair[0]/second /f", false],
  ["unordered steps on two files", "b /d/f, pair[0]/first /d/g", false],
  ["unordered steps on one file", "b /f, pair[0]/first /f", true],
  ["nested steps of two items", "pair[0]/first /f, pair[1]/second /f", true],
  ["a folder, and then a file in it", "b /d, pair[0]/first /d/e/f", true],
  ["a file, and then a folder around it", "b /d/e/f, pair[0]/first /d", true],
])("%s", (_, calls, isRace) => {
  const races = new FileRaces(stepFinder(program));
  for (const [step, file] of calls.split(", ").map((call) => call.split(" "))) races.add(step, [file]);
  expect(races.found).toBe(isRace);
});
