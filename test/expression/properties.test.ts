import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FUNCTION_NAMES, METHOD_NAMES } from "../../src/expression/functions/index.ts";
import { ExpressionError, escapeTemplate, render } from "../../src/expression/template.ts";
import { inferSchema, typeOf } from "../../src/expression/types.ts";

const SEED = { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 800) };
const scope = {
  n: 7,
  s: "Ab,\u00a0cd ,e1",
  xs: [3, 1, 2],
  rows: [
    { k: "a", v: 2 },
    { k: "b", v: 5 },
    { k: "a", v: -1 },
  ],
};

/** Well-typed expressions. In a rule, a capital letter in angle brackets stands for an expression of that sort. */
const GRAMMAR = {
  N: [
    ["n", "0", "2", "(-3)", "1.5", "rows[1].v"],
    [
      "(<N> + <N>)",
      "(<N> - <N>)",
      "(<N> * <N>)",
      "(<N> / 4)",
      "(<N> % 3)",
      "<S>.length",
      "<L>.length",
      "<S>.indexOf(<S>)",
    ],
    [
      "Math.max(<N>, ...<L>)",
      "Math.round(<N>)",
      "(<B> ? <N> : <N>)",
      "<L>.reduce((a, x) => a + x, <N>)",
      "(<N> || <N>)",
    ],
    ["(<L>.find(x => x > <N>) ?? <N>)", "(<L>[1] ?? <N>)", "<S>.search(<R>)", "Number(String(<N>))"],
  ],
  S: [
    ["s", "''", "'a'", "', '", "rows[0].k"],
    [
      "(<S> + <S>)",
      "(<S> + <N>)",
      "`<${<N>}|${<B>}>`",
      "<S>.slice(<N>)",
      "<S>.toUpperCase()",
      "<S>.trim()",
      "<L>.join(<S>)",
    ],
    ["<S>.replace(<S>, <S>)", "<S>.replaceAll(<S>, <S>)", "<S>.replace(<R>, '[$&$1]')", "<S>.split(<R>).join('|')"],
    [
      "<S>.split(<S>).join()",
      "JSON.stringify(<S>.match(<R>))",
      "<N>.toFixed(1)",
      "JSON.stringify(<O>)",
      "<S>.padStart(4, <S>)",
    ],
  ],
  B: [
    ["true", "false"],
    ["(<N> < <N>)", "(<N> >= <N>)", "(<S> <= <S>)", "(<S> === <S>)", "(<N> != <N>)", "(!<S>)", "(<B> && <B>)"],
    ["<L>.includes(<N>)", "<L>.some(x => x === <N>)", "<S>.startsWith(<S>)", "<R>.test(<S>)"],
  ],
  L: [
    ["xs", "[]"],
    [
      "[<N>, ...<L>]",
      "<L>.map((x, i) => x * i + <N>)",
      "<L>.filter(x => <B>)",
      "<L>.slice(<N>, <N>)",
      "<L>.concat(<L>, <N>)",
    ],
    [
      "<L>.toSorted((a, b) => b - a)",
      "<L>.flatMap(x => [x, <N>])",
      "rows.map(({ v }) => v + <N>)",
      "Object.values(<O>)",
    ],
  ],
  O: [["({ a: 1 })"], ["({ ...<O>, b: <N> })", "({ [<S>]: <N> })", "Object.fromEntries(<L>.map(x => [x, <N>]))"]],
  R: [["/a/", "/[\\s,]+|\\S$/", "/\\s*,\\s*/g", "/([a-c])/gi", "/\\d*/g", "/^|$/g", "/(b)|(d)/", "/\\b/g"]],
};

function sourceOf(sort, choose, depth) {
  const [leaves, ...branches] = GRAMMAR[sort];
  const rules = depth === 0 ? leaves : [...leaves, ...branches.flat()];
  const rule = rules[choose() % rules.length].replace("<N>.toFixed", "(<N>).toFixed");
  return rule.replace(/<([A-Z])>/g, (_, inner) => sourceOf(inner, choose, depth - 1));
}

const choices = fc.noBias(fc.infiniteStream(fc.nat(9999)));
const wellTyped = fc
  .tuple(fc.constantFrom("N", "S", "B", "L", "O"), choices)
  .map(([sort, stream]) => sourceOf(sort, () => stream.next().value, 4));

/** Any entry of the table with any arguments, most of them wrong. */
const ATOMS =
  "n s xs rows rows[0] null [] ({}) [[1],[2]] 'k' 'v' -1 1e21 0.5 '2030-01-31' 'day' /a/g x=>x x=>x.v (a,b)=>b ...xs 9007199254740993 '__proto__' [s,n]".split(
    " ",
  );
const anyCall = fc.letrec((tie) => ({
  call: fc
    .tuple(fc.noBias(fc.constantFrom(...FUNCTION_NAMES, ...METHOD_NAMES)), fc.array(tie("argument"), { maxLength: 3 }))
    .map(([name, args]) => `${name}(${args})`),
  argument: fc.oneof({ maxDepth: 2 }, { weight: 5, arbitrary: fc.noBias(fc.constantFrom(...ATOMS)) }, tie("call")),
})).call;

const asJson = (value) =>
  JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "bigint" ? Number(part) : part)));
const types = inferSchema(scope).properties;

function expectItsType(template, value) {
  const { type } = typeOf(template, types);
  const schema = JSON.parse(JSON.stringify(type, (key, part) => (key === "const" ? undefined : part)));
  expect(new Validator(schema, "2020-12").validate(asJson(value)).errors).toEqual([]);
}

test("a well-typed expression has no fault, the value that JavaScript gives, and its predicted type", () => {
  const property = fc.property(wellTyped, (source) => {
    const template = `\${{ ${source} }}`;
    const value = render(template, scope);
    const expected = new Function(...Object.keys(scope), `return ${source}`)(...Object.values(scope));
    expect(asJson(value)).toEqual(asJson(expected));
    expect(typeOf(template, types).faults).toEqual([]);
    expectItsType(template, value);
  });
  fc.assert(property, SEED);
});

function outcomeOf(template) {
  try {
    return { value: render(template, scope) };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return undefined;
  }
}

test("any call either fails with our own error or gives its predicted type, and changes nothing", () => {
  const before = structuredClone(scope);
  const property = fc.property(anyCall, (source) => {
    const template = `\${{ ${source} }}`;
    const outcome = outcomeOf(template);
    if (outcome) expectItsType(template, outcome.value);
    else typeOf(template, types);
  });
  fc.assert(property, { ...SEED, numRuns: SEED.numRuns * 4 });
  expect(scope).toEqual(before);
});

test("any text is rendered or refused with our own error, and stays itself once escaped", () => {
  const piece = fc.constantFrom(..."${{ }} } { $ ' ` ( ) [ ] . ?. => , ... n xs map / \\ \n // new".split(" "));
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const text = `\${{${pieces.join("")}}}`;
    if (!outcomeOf(text)) typeOf(text, types);
    expect(render(escapeTemplate(text), {})).toBe(text);
  });
  fc.assert(property, SEED);
});
