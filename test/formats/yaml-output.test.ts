import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { toYamlData } from "../../src/formats/yaml-output.ts";
import { parseYamlData } from "../../src/home/yaml.ts";

const TEXTS = ["=", "<<", "a\tb", "\x7f", "a\x85b\n", "\u2028", "a\n\tb\n", "no", "0644", "2001-01-01", "1:30"];
const VALUE = {
  numbers: [1e-7, -1e21, 1.5e-9],
  texts: TEXTS,
  keys: Object.fromEntries(TEXTS.map((text) => [text, 1])),
};
const hasPyYaml = spawnSync("python3", ["-c", "import yaml"]).status === 0;

test("what is written reads back", () => expect(parseYamlData(toYamlData(VALUE), "a.yaml")).toEqual(VALUE));

test.runIf(hasPyYaml)("PyYAML reads the same", () => {
  const script = "import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin.buffer)))";
  const { stdout, stderr } = spawnSync("python3", ["-c", script], { input: toYamlData(VALUE), encoding: "utf8" });
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual(VALUE);
});

test("what had no quotes gets none, and what had keeps them", () => {
  const text = 'mode: 0644\nflag: yes\nd: 2001-01-01\ni: .inf\nv: 3.10\nword: "yes"\nzip: "0644"\n';
  expect(toYamlData(parseYamlData(text, "a.yaml"))).toBe(text);
});
