import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../src/core/value.ts";
import { references, render } from "../../src/expression/template.ts";
import { inferSchema, typeOf } from "../../src/expression/types.ts";

const newScope = () => ({
  path: "src/cli/main.test.ts",
  xs: [3, 1, 2],
  rows: [
    { k: "a", v: 2, tags: ["y", "x"] },
    { k: "b", v: 5, tags: [] },
    { k: "a", v: -1, tags: ["z"] },
  ],
});
const types = inferSchema(newScope()).properties;
const template = (source) => `\${{ ${source} }}`;
const run = (source, scope = newScope()) => render(template(source), scope);
const asJson = (value) => JSON.parse(JSON.stringify(value ?? null, (_, part) => part ?? null));

function expectSameAsJavaScript(source) {
  const scope = newScope();
  const value = run(source, scope);
  const expected = new Function(...Object.keys(scope), `return ${source}`)(...Object.values(newScope()));
  expect(asJson(value)).toEqual(asJson(expected));
  expect(scope).toEqual(newScope());
  const { type, faults } = typeOf(template(source), types);
  expect(faults).toEqual([]);
  const schema = JSON.parse(JSON.stringify(type, (key, part) => (key === "const" ? undefined : part)));
  expect(new Validator(schema, "2020-12").validate(asJson(value)).errors).toEqual([]);
}

test.each([
  "rows.map(r => { const double = r.v * 2; return { k: r.k, double } })",
  "rows.map(r => { if (r.v > 4) return 'high'; else if (r.v > 0) { return 'low' } return 'none' })",
  "rows.map(r => { if (r.v > 0) return r.k })",
  "rows.map(function (r) { let label = r.k; if (r.v < 0) label += '!'; return label })",
  "rows.map(r => { const { k, tags: [first = '-'], ...rest } = r; return [k, first, rest] })",
  "rows.map(r => { const [first] = r.tags; if (!first) return 'none'; return first })",
  "rows.reduce((acc, r) => { acc[r.k] = (acc[r.k] || 0) + r.v; return acc }, {})",
  "rows.reduce((acc, r) => { if (!acc[r.k]) acc[r.k] = []; acc[r.k].push(r.v); return acc }, {})",
  "rows.reduce((acc, r) => { (acc[r.k] ??= { n: 0 }).n++; return acc }, {})",
  "rows.reduce((acc, r) => { const group = acc[r.k] ?? []; acc[r.k] = group; group.push(r); return acc }, {})",
  "rows.map(r => { const copy = { ...r }; copy.extra = 1; return copy }).map(r => r.extra)",
  "rows.map(r => { const tags = [...r.tags]; tags.sort(); return tags })",
  "xs.reduce((sum, x) => { sum += x; return sum }, 0)",
  "path.split('/').pop().split('.').shift()",
  "(() => { const parts = path.split('/'); const name = parts.pop(); return [parts.join('/'), name] })()",
  "(() => { const parts = path.split('/'); parts.push(1); parts.unshift(0); return [parts.splice(1, 2, 'x'), parts] })()",
  "(() => { const out = []; for (const [i, r] of rows.entries()) { if (r.v < 0) continue; out.push(i + r.k) } return out })()",
  "(() => { let n = 0; for (let i = 0; i < path.length; i++) { if (path[i] === '.') break; n += path.charCodeAt(i) } return n })()",
  "(() => { let n = 40, steps = 0; while (n > 1) { n = Math.floor(n / 2); steps++ } return steps })()",
  "(() => { const seen = {}; rows.forEach(r => { seen[r.k] = true }); return Object.keys(seen) })()",
  "(() => { const list = []; list[2] = 'c'; return list })()",
  "[...'aé😀'].map(c => c.codePointAt(0).toString(16)).concat(String.fromCharCode(72, 105), String.fromCodePoint(128512))",
  "[Array(2).fill('x'), xs.with(-1, 'y'), xs.findLastIndex(x => x > 1), xs.reduceRight((s, x) => s + x, ''), [...xs.keys()]]",
  "['é'.normalize('NFD').length, path.substr(-7, 4), (1234.5).toPrecision(2), Number.parseInt('12px'), Math.hypot(3, 4)]",
  "['v10', 'v9'].sort((a, b) => a.localeCompare(b, undefined, { numeric: true }))",
])("%s is as in JavaScript", expectSameAsJavaScript);

/** Programs. In a rule, a capital letter in angle brackets stands for a part of that sort. `S` is a statement. */
const GRAMMAR = {
  N: [
    ["a", "b", "x", "2", "list.length", "other.length"],
    [
      "(<N> + <N>)",
      "(<N> % 3)",
      "(list.pop() ?? <N>)",
      "(other.shift() ?? <N>)",
      "(table[<K>] ?? <N>)",
      "(a++)",
      "(--b)",
    ],
    [
      "path.charCodeAt(Math.abs(<N>) % 9)",
      "(<L>.slice().pop() ?? 0)",
      "(() => { <S> return <N>; })()",
      "list.push(<N>)",
    ],
  ],
  K: [["'p'", "'q'"], ["('k' + <N>)"]],
  B: [
    ["true", "a > b"],
    ["<N> < <N>", "<N> === <N>", "!table[<K>]", "<L>.includes(<N>)"],
  ],
  L: [
    ["list", "other", "[...xs]"],
    ["[<N>, <N>]", "<L>.slice(<N>)", "<L>.reverse()", "<L>.sort((p, q) => p - q)", "list.splice(<N>, <N>, <N>)"],
    ["xs.map(x => { const a0 = <N>; <S> return a0; }).map(y => y ?? 0)"],
  ],
  S: [
    ["a += 1;", "list.push(x);", "other = list;"],
    [
      "<S> <S>",
      "a = <N>;",
      "b -= <N>;",
      "other = <L>;",
      "other.unshift(<N>);",
      "other.reverse();",
      "table[<K>] = <N>;",
    ],
    ["table[<K>] ??= <N>;", "if (<B>) { <S> } else { <S> }", "if (<B>) return <N>;", "{ const x = a + 1; <S> }"],
    ["for (const x of xs) { if (<B>) continue; <S> if (<B>) break; }", "for (let i = 0; i < 2; i++) { <S> }"],
    ["xs.forEach(x => { <S> });", "{ const [x = 7] = other; <S> }"],
  ],
};

function sourceOf(sort, choose, depth) {
  const rules = depth === 0 ? GRAMMAR[sort][0] : GRAMMAR[sort].flat();
  return rules[choose() % rules.length].replace(/<([A-Z])>/g, (_, inner) => sourceOf(inner, choose, depth - 1));
}

test("a generated block has no fault, the value that JavaScript gives, and its predicted type", () => {
  const programs = fc.noBias(fc.infiniteStream(fc.nat(9999))).map((stream) => {
    const statements = [1, 2, 3].map(() => sourceOf("S", () => stream.next().value, 3)).join(" ");
    const start = "let a = 1, b = x, other = [9]; const list = [4, 5], table = {}; table.r = 1;";
    return `xs.map(x => { ${start} ${statements} return { a, b, list, other, table }; })`;
  });
  fc.assert(fc.property(programs, expectSameAsJavaScript), { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 500) });
});

test.each([
  ["xs.pop()", /cannot change what it is given/],
  ["(() => { rows[0].v = 1 })()", /Only a `let`/],
  ["rows.map(r => { r.v = 1; return r })", /`r` was not built here/],
  ["rows.map(r => { const n = 1; n = 2; return n })", /Only a `let`/],
  ["rows.map(r => { const row = r; return row.vv })", /no field `vv`/],
  ["rows.map(r => { const n = r.v; return n.trim() })", /`trim` needs text/],
  ["rows.map(r => { return r }).map(r => { if (r.v) { const n = 1 } return n })", /unknown name `n`/],
  ["rows.map(r => { r.k.trim(); return r })", /result would be lost/],
  ["rows.map(r => { id: r.k })", /needs parentheses/],
  ["rows.map(r => { var n = 1; return n })", /Write `const` or `let`/],
  ["(() => { for (const r of rows[0]) return r })()", /needs a list, not an object/],
  ["path.charcodeat(0)", /did you mean `charCodeAt`/],
  ["path.starts_with('a')", /`startsWith`/],
  ["xs.flattenDeep()", /the nearest is `flat`/],
  ["path.strip()", /use `trim`/],
])("%s is a fault before anything runs", (source, words) => {
  const [fault] = typeOf(template(source), types).faults;
  expect(`${fault?.message} ${fault?.suggestion}`).toMatch(words);
});

test.each([
  ["rows.map(r => r.tags.pop())", /`r.tags` was not built here/],
  ["rows.map(r => { const tags = r.tags; tags.sort(); return tags })", /`tags` was not built here/],
  ["rows.map(r => { const copy = { ...r }; copy.tags.push(1) })", /`copy.tags` was not built here/],
  ["rows.map(r => { const note = r.note; return 'Note: ' + note })", /`note`/],
  ["rows.map(r => { const text = r.note.text; return text })", /`note`/],
  ["(() => { const a = [], b = { a }; a.push([b]); return a })()", /cannot hold itself/],
  ["(() => { while (true) {} })()", /budget is used up/],
  ["(() => { const a = []; a[1e9] = 1 })()", /more than 5000000 items/],
  ["(() => { let s = 'x'; for (;;) s += s })()", /budget is used up|characters/],
  ["''.charCodeAt(0)", /no character at 0/],
])("%s fails as it runs, and changes nothing", (source, words) => {
  const scope = newScope();
  expect(() => run(source, scope)).toThrow(words);
  expect(scope).toEqual(newScope());
});

test("with no variable and no other change, `reverse` still gives a copy", () => {
  expect(run("[[1, 2]].map(pair => [pair.reverse(), pair])")).toEqual([
    [
      [2, 1],
      [1, 2],
    ],
  ]);
});

test("setting `__proto__` makes an ordinary field", () => {
  const source = "['__proto__'].reduce((acc, k) => { acc[k] = { x: 1 }; return acc }, {})";
  expect(Object.keys(run(source))).toEqual(["__proto__"]);
  expect(() => run("(() => { const a = {}; a.__proto__.x = 1 })()")).toThrow(/__proto__/);
});

test("a table of 200,000 rows is grouped within the budget", () => {
  const rows = Array.from({ length: 200_000 }, (_, v) => ({ k: `k${v % 10}`, v }));
  const grouped = run("rows.reduce((acc, r) => { acc[r.k] = acc[r.k] || []; acc[r.k].push(r); return acc }, {})", {
    rows,
  });
  expect(grouped.k3).toHaveLength(20_000);
});

test("a type that doubles with each variable is still worked out", () => {
  const pairs = Array.from(
    { length: 32 },
    (_, n) => `const a${n + 1} = { x: a${n}, y: b${n} }, b${n + 1} = { x: b${n}, y: a${n} };`,
  );
  const source = `(() => { const a0 = 1, b0 = "b"; ${pairs.join(" ")} return [a32, b32].length })()`;
  expect(typeOf(template(source), types)).toMatchObject({ type: { type: "integer" }, faults: [] });
});

test("a variable keeps a number as it was written", () => {
  const scope = parseJson('{ "release": { "python": 3.10 } }');
  expect(run("(() => { const version = release.python; return 'v' + version })()", scope)).toBe(
    run("'v' + release.python", scope),
  );
});

test("the steps that a block reads are found", () => {
  const source =
    "xs.map(x => { const a = steps.a.output; if (steps.b.output) for (const c of steps.c.output) return a })";
  expect(references(template(source)).map((path) => path[1])).toEqual([undefined, "a", "b", "c"]);
});

test.for([
  ["path.toLower()", "toLowerCase"],
  ["path.match(/(?<top>\\w+)/).groups.top", "by its number"],
  ["new Date(0).getUTCDay()", '"UTC"'],
  ["Math.min(Infinity, 1)", "Number.MAX_SAFE_INTEGER"],
])("%s is refused with advice that can work", ([source, advice]) => {
  expect(typeOf(template(source), types).faults[0].suggestion).toContain(advice);
});
