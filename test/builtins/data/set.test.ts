import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { set } from "../../../src/builtins/data/set.ts";
import { parseDocument } from "../../../src/home/documents.ts";
import { forecastCalls } from "../../support/changes.ts";
import { library } from "../../support/library.ts";

/** Runs the step on a text, through a disk of one file. */
async function after(path, text, key, value, as) {
  let result = text;
  const editFile = async (_call, _path, edit) => {
    result = (await edit(Buffer.from(text)))?.[0].toString() ?? text;
  };
  const session = { cwd: "/", guard: { path: (name) => `/${name}` } };
  await set({ args: { path, key, value, as }, session, log: () => {}, disk: { editFile } });
  return result;
}

test.each([
  [
    '\ufeff{\r\n\t"a": 1, // one\r\n\t"n": 12345678901234567890.10,\r\n}',
    "a",
    2,
    '\ufeff{\r\n\t"a": 2, // one\r\n\t"n": 12345678901234567890.10,\r\n}',
  ],
  ['{\r\n\t"a": 1 // one\r\n}', "b.c", "x", '{\r\n\t"a": 1, // one\r\n\t"b": {\r\n\t\t"c": "x"\r\n\t}\r\n}'],
  ['{\n  "a": 1,\n}', "b", null, '{\n  "a": 1,\n  "b": null,\n}'],
  ['{"a":[1,2]}', "a[2]", { b: 3 }, '{"a":[1,2,{"b":3}]}'],
  ['{ "a": [1, 2] }', "a.-1", 5, '{ "a": [1, 5] }'],
  ['{\n  "a": {}\n}', "a.b[0]", 1, '{\n  "a": {\n    "b": [\n      1\n    ]\n  }\n}'],
  ["{\n  // none yet\n}", "a", 1, '{\n  // none yet\n  "a": 1\n}'],
  ['{"editor.size": 1, "editor": {}}', "editor.size", 2, '{"editor.size": 2, "editor": {}}'],
  ['{"a.b": 1, "a": {"b": 2}}', '["a.b"]', 3, '{"a.b": 3, "a": {"b": 2}}'],
  ['{"a.b": 1, "a": {"b": 2}}', '["a"]["b"]', 3, '{"a.b": 1, "a": {"b": 3}}'],
  ['{"version": "3.9"}', "version", "3.10", '{"version": "3.10"}'],
  ['{"a": "\\u00e9"}', "a", "é", '{"a": "\\u00e9"}'],
  ['{"a": 1}', "__proto__.b", 1, '{"a": 1, "__proto__": {"b":1}}'],
])("JSON %j: %s", async (text, key, value, expected) => expect(await after("a.json", text, key, value)).toBe(expected));

test.each([
  ["# top\r\na:   1   # one\r\nmode: 0644\r\n", "a", 2, "# top\r\na:   2   # one\r\nmode: 0644\r\n"],
  ["a: 'x'\n", "a", "it's", "a: 'it''s'\n"],
  ['a: "x"\n', "a", "y\nz", 'a: "y\\nz"\n'],
  ["a: x\n", "a", "3.10", 'a: "3.10"\n'],
  ["a: yes\n", "a", "no", "a: no\n"],
  ["a: 0644\n", "a", "0755", "a: 0755\n"],
  ["a: 2026-01-01\n", "a", "2026-02-03", "a: 2026-02-03\n"],
  ["a: '0644'\n", "a", "0755", "a: '0755'\n"],
  ["a: 0644\n", "a", "no", 'a: "no"\n'],
  ["a: x\n", "a", "no", 'a: "no"\n'],
  ["a:   # none\nb: 1", "a", 1, "a: 1   # none\nb: 1"],
  ["a:\nb: 1", "a.c", 1, "a:\n  c: 1\nb: 1"],
  [
    "a:\n    b: 1 # one\n\n# next\nc: 2",
    "a.d.e",
    [1],
    "a:\n    b: 1 # one\n    d:\n        e:\n            - 1\n\n# next\nc: 2",
  ],
  ["a:\n- b: 1\n- c: 2\n", "a[1].d", 3, "a:\n- b: 1\n- c: 2\n  d: 3\n"],
  ["a:\n- 1\nb: 2\n", "a[1]", { c: 1, d: 2 }, "a:\n- 1\n- c: 1\n  d: 2\nb: 2\n"],
  ["a:\n- 1\nb: 2\n", "a", 5, "a: 5\nb: 2\n"],
  ["a: # why\n  b: 1\n", "a", 5, "a: # why\n  5\n"],
  ["run: |\n  one\n\nb: 2\n", "run", "x\ny\n", "run: |\n  x\n  y\n\nb: 2\n"],
  ["run: | # why\n  one\nb: 2\n", "run", "x\ny\n", "run: | # why\n  x\n  y\nb: 2\n"],
  ["run: > # why\n  one\nb: 2\n", "run", 5, "run: 5 # why\nb: 2\n"],
  ["a: x # why\n", "a", "y\nz", 'a: "y\\nz" # why\n'],
  ["a: x # why\n", "a", "\n", 'a: "\\n" # why\n'],
  ["a: [1, 2] # c\n", "a[2]", "x,y", 'a: [1, 2, "x,y"] # c\n'],
  ["a: [1, 2]\n", "a", [3], "a: [3]\n"],
  ["a: { b: 1 }\n", "a.c", 2, "a: { b: 1, c: 2 }\n"],
  ["a: &x 1\nb: *x\n", "a", 2, "a: &x 2\nb: *x\n"],
  ["a: &x 1\nb: *x\n", "b", 2, "a: &x 1\nb: 2\n"],
  ["a: &x\n  n: 1\nb:\n  <<: *x\n", "b.n", 2, 'a: &x\n  n: 1\nb:\n  <<: *x\n  "n": 2\n'],
  ["a: 1\n---\na: 2\n---\n", "1.a", 3, "a: 1\n---\na: 3\n---\n"],
  ["id: !Ref Other\n3.10: a\n", "3.10", "b", "id: !Ref Other\n3.10: b\n"],
  ["", "a.b", 1, "a:\n  b: 1\n"],
  ["# nothing yet\n", "a", 1, "# nothing yet\na: 1\n"],
])("YAML %j: %s", async (text, key, value, expected) => expect(await after("a.yml", text, key, value)).toBe(expected));

test.each([
  ["a.json", '{"a.b": 1, "a": {"b": 2}}', "a.b", 3, /could be \["a"\]\["b"\] or \["a.b"\]/],
  ["a.json", '{"editor.size": 1}', "editor.tabs", 3, /could be \["editor"\]\["tabs"\] or \["editor.tabs"\]/],
  ["a.json", '{"a": 1, "a": 2}', "a", 3, /repeated/],
  ["a.json", '{"a": [1]}', "a[2]", 3, /list of 1 item/],
  ["a.json", '{"a": [1]}', "a.-2", 3, /list of 1 item/],
  ["a.json", '{"a": 1}', "a.b", 3, /single value/],
  ["a.json", '{"a": 1}', "a..b", 3, /not a key/],
  ["a.json", '{"a": 1}\n{"a": 2}', "0.a", 3, /more than one value/],
  ["a.json", '{"version": "1.2.3"}', "version", 2, /could be text or a number/],
  ["a.yaml", "python: 3.9", "python", "3.10", /could be text or a number/],
  ["a.yaml", 'debug: "true"', "debug", false, /could be text or a boolean/],
  ["a.yaml", "a: 1\na: 2", "a", 3, /repeated/],
  ["a.yaml", "a: 1\n---\na: 2", "a", 3, /2 documents/],
  ["a.yaml", "a: &x { b: 1 }\nc: *x", "c.b", 3, /taken from an anchor/],
  ["a.yaml", "a: { b: &x 1 }\nc: *x", "a", 3, /without changing something else/],
  ["a.yaml", "a: !Ref b", "a", "c", /tag !Ref/],
  ["a.toml", "a = 1", "a", 2, /only JSON and YAML/],
  ["a.json.gz", gzipSync("{}"), "a", 2, /compressed/],
])("refuses %s %j: %s", (path, text, key, value, message) =>
  expect(after(path, text, key, value)).rejects.toThrow(message),
);

test.each([
  ["a.yaml", "a: 3.9", "3.10", "text", 'a: "3.10"'],
  ["a.yaml", "a: 1.25", "1.50", "number", "a: 1.50"],
  ["a.json", '{"a": 1.25}', "1.50", "number", '{"a": 1.50}'],
  ["a.json", '{"a": "80"}', 90, "text", '{"a": "90"}'],
  ["a.json", '{"a": 1}', "12345678901234567890", "number", '{"a": 12345678901234567890}'],
])("`as` settles the type in %s: %j", async (path, text, value, as, expected) =>
  expect(await after(path, text, "a", value, as)).toBe(expected),
);

describe("on generated files", () => {
  const name = fc.constantFrom("a", "b", "c d", "e.f", "no", "é", "-", "1");
  const text = fc.string({
    unit: fc.constantFrom("a", " ", "\n", ": ", " #", "'", '"', ",", "]", "- ", "\t", "é", "\\"),
    maxLength: 5,
  });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null)),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(name, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const document = fc.dictionary(name, value, { minKeys: 1, noNullPrototype: true });

  /** Every place in a value, and a new one in each list and object. */
  function pathsIn(holder) {
    if (typeof holder !== "object" || holder === null) return [];
    const keys = Array.isArray(holder) ? [...holder.keys(), holder.length] : [...Object.keys(holder), "new"];
    return keys.flatMap((key) => [[key], ...pathsIn(holder[key]).map((path) => [key, ...path])]);
  }

  const withComments = (json) => json.replace(/$/gm, " // note");
  const yamlOf = (options) => (data) =>
    `# note\n${stringify(data, { ...options, aliasDuplicateObjects: false })}# note\n`;
  const readJson = (json) => JSON.parse(json.replaceAll(" // note", ""));
  test.each([
    ["a.json", JSON.stringify, readJson],
    ["a.json", (data) => withComments(JSON.stringify(data, null, "\t")), readJson],
    ["a.yaml", yamlOf({}), parse],
    [
      "a.yaml",
      (data) => yamlOf({ defaultStringType: "QUOTE_DOUBLE", doubleQuotedAsJSON: true })(data).replace(/$/gm, " # note"),
      parse,
    ],
    ["a.yaml", yamlOf({ indent: 4, indentSeq: false, defaultStringType: "QUOTE_SINGLE" }), parse],
    ["a.yaml", yamlOf({ collectionStyle: "flow", lineWidth: 30 }), parse],
  ])("only the key changes, in one span of %s: %#", async (file, print, read) => {
    const property = fc.asyncProperty(document, fc.nat(), value, fc.boolean(), async (data, choice, added, isCrlf) => {
      const before = isCrlf ? print(data).replaceAll("\n", "\r\n") : print(data);
      const expected = read(before);
      const paths = pathsIn(expected);
      const path = paths[choice % paths.length];
      const holder = path.slice(0, -1).reduce((part, key) => part[key], expected);
      const old = holder[path.at(-1)];
      holder[path.at(-1)] = added;
      const result = await after(file, before, path.map((key) => `[${JSON.stringify(key)}]`).join(""), added);
      expect(read(result)).toEqual(expected);
      if (isCrlf && before.includes("\n")) expect(result).not.toMatch(/[^\r]\n/);
      if (typeof old !== "object") expect(result.split("note").length).toBe(before.split("note").length);
      if (old === undefined) expect(isSubsequence(before, result)).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

function isSubsequence(part, whole) {
  let at = 0;
  for (const character of whole) if (character === part[at]) at++;
  return at === part.length;
}

test("it keeps UTF-16, is previewed as a diff, and can be undone", async () => {
  const { call, write, cwd, behest } = await library();
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const saved = () => readFileSync(join(cwd, "a.yaml"));
  write("a.yaml", utf16("port: 80 # web\n"));
  const args = { path: "a.yaml", key: "port", value: 81 };
  const { forecasts } = await forecastCalls(behest, [["data.set", args]]);
  expect(forecasts[0].changes[0].diff).toContain("-port: 80 # web\n+port: 81 # web");
  expect(saved()).toEqual(utf16("port: 80 # web\n"));

  const { job } = await behest.run("data.set", args, { yes: true });
  expect(saved()).toEqual(utf16("port: 81 # web\n"));
  expect(await call("data.set", args)).toEqual({ path: "a.yaml", changed: false });
  await behest.execute((await behest.undo.plan(job.id)).plan.id, { yes: true });
  expect(saved()).toEqual(utf16("port: 80 # web\n"));
});

test("a plan cannot set 3.10 as the number 3.1", () => {
  const plan = "steps:\n- { id: a, use: data.set, with: { path: a.yaml, key: python, value: 3.10 } }";
  expect(() => parseDocument(plan, "plan.yaml")).toThrow(/3.10 is a number/);
});

test.each(["db.password", 'db["password"]'])("the new value of %s is neither shown nor stored", async (key) => {
  const { behest, write, read, home } = await library();
  write("app.yaml", "db:\n  password: Old7wLp29Zxk4\n");
  const { job } = await behest.run("data.set", { path: "app.yaml", key, value: "New8xMq30Ayl5" }, { preview: true });
  const approved = await behest.jobs.approve(job.id);
  expect(read("app.yaml")).toContain("New8xMq30Ayl5");
  const stored = readdirSync(home).filter((name) => name.startsWith("behest.db"));
  expect(JSON.stringify([job, approved]) + stored.map((name) => readFileSync(join(home, name)))).not.toContain("New8x");
});
