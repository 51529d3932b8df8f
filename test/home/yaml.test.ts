import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { toJson } from "../../src/core/value.ts";
import { parseYamlData } from "../../src/home/yaml.ts";
import { sandbox } from "../support/sandbox.ts";

const read = (text) => parseYamlData(text, "f");

describe("what YAML says is kept", () => {
  test.each([
    [
      "%YAML 1.1\n---\nday: 2024-03-01\nat: 2024-03-01 10:00:00 +2\n",
      { day: "2024-03-01", at: "2024-03-01 10:00:00 +2" },
    ],
    ["%YAML 1.1\n---\nok: yes\nmode: 0644\nno: 1\n", { ok: true, mode: 420, no: 1 }],
    ["day: !!timestamp 2024-03-01\n", { day: "2024-03-01" }],
    ["[0644, 007, 08540, -012, 0o644, 0x1F, 0, 0.5]", ["0644", "007", "08540", "-012", 420, 31, 0, 0.5]],
    ["[.inf, -.inf, .nan, 1e400, 1e-400, 12e4567]", [".inf", "-.inf", ".nan", "1e400", "1e-400", "12e4567"]],
    ["[12345678901234567.89, 0.10000000000000001, 1e-3]", ["12345678901234567.89", 0.1, 0.001]],
    ["id: 12345678901234567890\n", { id: 12345678901234567890n }],
    ["3.10: a\n3.1: b\n010: c\nnull: d\nTrue: e\n", { "3.10": "a", 3.1: "b", "010": "c", null: "d", True: "e" }],
    ["a: !!str 3.10\nb: !!int '3'\n", { a: "3.10", b: 3 }],
    ["a: 1\n---\n---\nb: 2\n", [{ a: 1 }, null, { b: 2 }]],
    ["a: 1\n---\nnull\n", [{ a: 1 }, null]],
    ["---\na: 1\n...\n", { a: 1 }],
    ["a: 1\r---\rb: |\r  x\r  y\r", [{ a: 1 }, { b: "x\ny\n" }]],
    ["a: 1\n...\n%YAML 1.1\n---\nb: on\n", [{ a: 1 }, { b: true }]],
    ["# nothing\n", null],
    ["a: &a { x: 1, y: 1 }\nb: { y: 2, <<: [*a, { x: 3, z: 3 }] }\n", { a: { x: 1, y: 1 }, b: { x: 1, y: 2, z: 3 } }],
    ["a: [x: 1]\nb: { c }\n", { a: [{ x: 1 }], b: { c: null } }],
    ["note: 10\u00a0kg\n'a\u00a0': \"b:\u00a0c\"\n", { note: "10\u00a0kg", "a\u00a0": "b:\u00a0c" }],
    ["note: Attention:\u00a0fragile\n", { note: "Attention:\u00a0fragile" }],
    ["note: \u00a0The name\n", { note: "\u00a0The name" }],
    ["type: string\ndefault: 5\n", { type: "string", default: 5 }],
  ])("%j", (text, value) => {
    expect(read(text)).toEqual(value);
  });

  test("keys keep their order, and numbers their spelling, on the way to JSON", () => {
    expect(toJson(read("2025: 3.10\n2024: [1.0, 0644]\n"))).toBe('{"2025":3.10,"2024":[1.0,"0644"]}');
  });

  test("a key called __proto__ is a field", () => {
    expect(Object.entries(read("__proto__: { a: 1 }\n"))).toEqual([["__proto__", { a: 1 }]]);
  });

  test("any JSON value reads as the yaml package reads it", () => {
    const property = fc.property(fc.jsonValue(), fc.constantFrom("block", "flow"), (value, collectionStyle) => {
      const text = stringify(value, { collectionStyle });
      const asJson = (data) => JSON.stringify(data, (_, part) => (typeof part === "bigint" ? Number(part) : part));
      expect(asJson(read(text))).toBe(asJson(parse(text)));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("what JSON cannot hold is refused, with its line", () => {
  const bomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");

  test.each([
    ["a: 1\nenv: !Ref Env\n", /f:2: The tag !Ref /],
    ["a: !GetAtt [b, Arn]\n", /!GetAtt/],
    ["--- !ruby/object:User\nname: Ann\n", /!ruby\/object:User/],
    ["a: 1\n---\nb: !vault |\n  123\n", /f:3: The tag !vault/],
    ["!Ref a: 1\n", /!Ref/],
    ["a: ! true\n", /The tag ! /],
    ["a: !!set { x, y }\n", /!!set/],
    ["a: !!omap [x: 1]\n", /!!omap/],
    ["a: !!pairs [x: 1]\n", /!!pairs/],
    ["a: !!binary aGk=\n", /!!binary/],
    ["a: !!int many\n", /does not fit its tag/],
    ["? [a, b]\n: 1\n", /A key is a list or a map/],
    ["a: {{ name }}\n", /A key is a list or a map/],
    ["a: 1\nb: 2\na: 3\n", /f:3: The key `a` is repeated/],
    ["1: a\n'1': b\n", /repeated/],
    ["a: &a [*a]\n", /alias \*a/],
    ["a: *.log\n", /alias \*\.log/],
    ["a: { <<: 1 }\n", /merges only maps/],
    ["[".repeat(600), /nested more than 500 deep/],
    [`a0: &a0 x\n${bomb}`, /millions of values/],
  ])("%j", (text, cause) => {
    expect(() => read(text)).toThrow(cause);
  });

  test.each([
    ["a:\u00a01\n", 1],
    ["a: 1\nb:\u00a02\nc: 3\n", 2],
    ["a: 1\nb:\u00a0\n  c: 3\n", 2],
    ["a:\n  b:\u00a02\n", 2],
    ["a:\n  - b:\u202f2\n", 2],
    ["a\u00a0: 1\n", 1],
    ["a:\n\u00a0\u00a0b: 1\n", 2],
    ["a:\n  -\u00a0b\n", 2],
    ["a: { b:\u00a01 }\n", 1],
    ["a: { b: 1,\u00a0c: 2 }\n", 1],
    ["a: \u00a01\n", 1],
    ["a: 1\u00a0# one\n", 1],
    ["a: 1\u00a0\n", 1],
  ])("a special space in %j", (text, line) => {
    expect(() => read(text)).toThrow(`f:${line}: It has a no-break`);
  });
});

test("a map of 40,000 keys is read, and a repeat at its end is found", () => {
  const text = `first: &first 1\n${Array.from({ length: 40_000 }, (_, n) => `key${n}: *first\n`).join("")}`;
  expect(Object.keys(read(text))).toHaveLength(40_001);
  expect(() => read(`${text}key0: 1\n`)).toThrow("f:40002: The key `key0` is repeated.");
});

test("data.read fails on a tag, and does not drop it", async () => {
  const box = sandbox();
  box.write("stack.yaml", "env: !Ref Env\n");
  const { exitCode, error } = await box.cli("data", "read", "stack.yaml", "--json");
  expect(exitCode).not.toBe(0);
  expect(error.message).toContain("!Ref");
});
