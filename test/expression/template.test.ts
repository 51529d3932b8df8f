import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { escapeTemplate, hasExpression, references, render } from "../../src/expression/template.ts";

const orders = [
  { id: "a", total: 30, user: { name: "Ann" }, tags: ["x", "y"], at: "2030-01-31T09:00:00Z" },
  { id: "b", total: 120, user: { name: "Bob" }, tags: [], at: "2030-03-01T00:00:00Z" },
  { id: "c", total: 9, user: { name: "Ann" }, tags: ["y"], at: "2029-12-25T23:30:00-02:00" },
];
const scope = {
  orders,
  big: 9007199254740993n,
  none: null,
  inputs: { n: 3, "dry-run": true },
  steps: { "list-1": { output: 7 } },
};
const run = (source, options) => render(`\${{ ${source} }}`, scope, { now: Date.UTC(2030, 2, 6, 23, 30), ...options });

describe("templates", () => {
  test("one whole expression keeps its type, and any other text is text", () => {
    const template = { a: ["${{ inputs.n }}", " ${{ inputs.n }}", "${{ none }}|${{ [1] }}|${{ big }}"], b: 1 };
    expect(render(template, scope)).toEqual({ a: [3, " 3", "|[1]|9007199254740993"], b: 1 });
  });

  test("braces in an object or a string do not end the expression", () => {
    expect(render('${{{a:{b:"}}"}}}}!${{ `${1}}}` }}', {})).toBe('{"a":{"b":"}}"}}!1}}');
  });

  test("substituted text is not scanned again, and escaped text stays as it is", () => {
    const text = "${{ 1 + 1 }} $${{{ $& ${{";
    expect(render("<${{ item }}>", { item: text })).toBe(`<${text}>`);
    expect(render(escapeTemplate({ list: [text, "${{"] }), {})).toEqual({ list: [text, "${{"] });
  });

  test("encode sees each value with the text before it, but not a whole expression", () => {
    const encode = (text, before) => `(${before.length}:${text})`;
    expect(render(["a${{ 1 }}b${{ 2 }}", "${{ 'c' }}"], {}, { encode })).toEqual(["a(1:1)b(7:2)", "c"]);
  });

  test("references are followed as far as their keys are fixed", () => {
    const template = { a: "${{ steps.a.output.map(steps => steps.x + item) }}", b: ["${{ steps[inputs['k']].y }}"] };
    expect(references(template)).toEqual([["steps", "a", "output"], ["item"], ["steps"], ["inputs", "k"]]);
    expect([template, { a: ["$ {{"] }].map(hasExpression)).toEqual([true, false]);
  });

  test("only the getters that are named are read", () => {
    const steps = {
      a: 1,
      get b() {
        throw new Error("read");
      },
    };
    expect(render("${{ steps.a + 1 }}", { steps })).toBe(2);
  });
});

test.each([
  ["steps.list-1.output + inputs.n-1", 9],
  ["inputs.dry-run && inputs.n-inputs.n", 0],
  ["orders.sortBy(o => o.total).map('id')", ["c", "a", "b"]],
  ["sortBy(orders, 'total', 'desc')[0].id", "b"],
  ["orders.sortBy(o => [o.user.name, -o.total]).map('id')", ["a", "c", "b"]],
  ["[10, null, 9].sort()", [9, 10, null]],
  ["[orders.reverse()[0].id, orders[0].id]", ["c", "a"]],
  ["orders.countBy('user.name')", { Ann: 2, Bob: 1 }],
  ["orders.groupBy(o => o.user.name).mapValues(group => group.sum('total'))", { Ann: 39, Bob: 120 }],
  ["orders.keyBy('id').b.pick('id', 'total')", { id: "b", total: 120 }],
  ["[orders.avg('total'), orders.median('total'), orders.max('total'), orders.minBy('total').id]", [53, 30, 120, "c"]],
  ["[[].sum(), [].avg(), [].min(), [1, null, 3].avg(), [1, 2].median()]", [0, null, null, 2, 1.5]],
  ["[...new Set(orders.flatMap(o => o.tags))]", ["x", "y"]],
  ["[{ a: 1, b: 2 }, { b: 2, a: 1 }, 1, '1'].unique().length", 3],
  ["orders.map(({ id, user: { name }, note = '-', ...rest }) => id + name + note + rest.total)[0]", "aAnn-30"],
  ["['', 'a'].filter(Boolean).concat(range(3).chunk(2))", ["a", [0, 1], [2]]],
  ["Array.from({ length: 2 }, (_, i) => { return i * 2 })", [0, 2]],
  ["[big + 1, big - big, big > 1, 9007199254740993 === big]", [9007199254740994n, 0, true, true]],
  ["[Number('9007199254740993'), JSON.parse('[9007199254740993]')[0], [big].sum()]", Array(3).fill(scope.big)],
  ["[round(1.005, 2), (1234.5).toLocaleString(), 2 ** 64]", [1.01, "1,234.5", 2n ** 64n]],
  ["['5' == 5, '' == 0, [1] === [1], none > -1, none < 1]", [true, false, true, false, false]],
  ["[orders[0].nope ?? 1, orders[9].a.b || 2, none?.a.b.trim(), 'a'?.b]", [1, 2, null, null]],
  ["[orders[0].nope === undefined, typeof orders[0].nope, 'id' in orders[0]]", [true, "undefined", true]],
  ["[attempt(() => JSON.parse('{'), 0), attempt(() => 1)]", [0, 1]],
  ["atob(btoa('é€'))", "é€"],
  ["'Ann Lee'.replace(/(?<first>\\w+) (\\w+)/, '$2, $<first> $$')", "Lee, Ann $"],
  ["'a.b'.replaceAll('.', '$&')", "a$&b"],
  ["orders.filter(o => new RegExp('^a', 'i').test(o.user.name)).length", 2],
  ["[now(), today(), today('Asia/Tokyo')]", ["2030-03-06T23:30:00.000Z", "2030-03-06", "2030-03-07"]],
  [
    "[addTime(orders[0].at, 1, 'month'), addTime(today(), '-7d')]",
    ["2030-02-28T09:00:00.000Z", "2030-02-27T00:00:00.000Z"],
  ],
  ["[dateDiff(now(), orders[0].at, 'days'), dateDiff('2029-03-07', now(), 'mo')]", [34, -11]],
  ["startOf(now(), 'week')", "2030-03-04T00:00:00.000Z"],
  ["formatDate(orders[2].at, 'ddd D MMM YYYY [at] h:mm A', 'Asia/Kolkata')", "Wed 26 Dec 2029 at 7:00 AM"],
  ["orders.filter(o => new Date(o.at) > Date.now() - 7 * 864e5).map('id')", ["b"]],
  ["orders.sort((a, b) => new Date(b.at) - new Date(a.at))[2].id", "c"],
  ["[new Date(0).toISOString(), new Date().getMonth()]", ["1970-01-01T00:00:00.000Z", 2]],
  [
    "['2030-01-02 03:04:05 +0100', 'Wed, 02 Jan 2030 02:04:05 GMT', '2030-01-02T02:04:05'].map(d => date(d)).unique()",
    ["2030-01-02T02:04:05.000Z"],
  ],
])("%s", (source, expected) => expect(run(source)).toEqual(expected));

test.each(["a/b.tar.gz", "/a/", "/", ".env", "a", "a/..", "/a", "a."])("the parts of the path %s", (path) => {
  const parts = render("${{ [dirname(item), basename(item), extname(item)] }}", { item: path });
  expect(parts).toEqual([posix.dirname(path), posix.basename(path), posix.extname(path)]);
});

test("a field that is declared optional reads as null", () => {
  expect(run("orders.map(o => o.note)", { optional: ["note"] })).toEqual([null, null, null]);
});

test.each([
  ["orders[0].totl", /`orders\[0\]` has no field `totl` \(it has: id, total, user, tags, at; did you mean `total`\?\)/],
  ["orders.some(o => o.titel.includes('x') || true)", /no field `titel`/],
  ["orders.sum('amount')", /no field `amount`/],
  ["orders[3]", /no item 3: its length is 3/],
  ["none.a", /`none` is null/],
  ["'10' > 9", /cannot order text against a number/],
  ["[1, '2'].sort()", /cannot order/],
  ["'2' * 2", /cannot apply `\*` to text and a number/],
  ["['1,5'].sum()", /not a plain number/],
  ["1 / 0", /division by zero/],
  ["Number('')", /not a number/],
  ["date('2030-02-30')", /not a date/],
  ["date('01/02/2030')", /not a date/],
  ["formatDate(now(), '%Y')", /% codes/],
  ["orders.trim()", /`trim` needs text, but `orders` is a list/],
  ["orders.map()", /takes at least 1 argument/],
  ["fail('out of ' + 'stock')", /^out of stock/],
  ["/(?=a)/.test('a')", /cannot look ahead/],
  ["1 +", /syntax error/],
  ["1 2", /unexpected `2`/],
  [`${"[".repeat(400)}${"]".repeat(400)}`, /nesting/],
  ["(".repeat(50_000), /levels of nesting/],
])("error %#", (source, message) => {
  expect(() => run(source)).toThrow(expect.objectContaining({ code: 82, message: expect.stringMatching(message) }));
});

test.each([
  ["new Date().setDate(1)", "addTime"],
  ["new Date().toLocaleDateString()", "formatDate"],
  ["len(orders)", ".length"],
  ["orders.sortby('id')", "sortBy"],
  ["orders | length", "no pipes"],
])("%s points to %s", (source, advice) => {
  expect(() => run(source)).toThrow(expect.objectContaining({ suggestion: expect.stringContaining(advice) }));
});

describe("safety", () => {
  test.each([
    "orders.constructor",
    "orders[0]['__pro' + 'to__']",
    "orders.map('constructor')",
    "orders[0].pick('toString')",
    "''.constructor.constructor('return 1')()",
    "Object.getPrototypeOf(orders)",
    "Object.prototype",
    "process.env",
    "constructor",
    "this",
    "import('node:fs')",
    "inputs.n = 1",
    "delete inputs.n",
    "(f => f(f))(f => f(f))",
    "({ get a() { return 1 } })",
    "orders.map(async o => o)",
  ])("%s is refused", (source) => expect(() => run(source)).toThrow(expect.objectContaining({ code: 82 })));

  test.each([
    "{ __proto__: { a: 1 } }",
    "Object.fromEntries([['__proto__', { a: 1 }]])",
    "['__proto__'].countBy()",
    "Object.assign({}, JSON.parse('{\"__proto__\": {}}'))",
  ])("%s makes an ordinary field", (source) => {
    const made = run(source);
    expect([Object.keys(made), Object.getPrototypeOf(made)]).toEqual([["__proto__"], Object.prototype]);
  });

  test.each([
    "'a'.repeat(1e9)",
    "'a'.padEnd(1e9)",
    "range(1e9)",
    "range(60).reduce(text => text + text, 'a')",
    "range(60).reduce(list => list.concat(list), [1])",
    "range(60).reduce(pair => [pair, pair], 1)",
    "range(9999).reduce(inner => [inner], 1)",
    "range(60).reduce(n => n * n, 3)",
    "range(1e5).map(a => attempt(() => 'a'.repeat(1e7).length))",
    "'a'.repeat(1e5).replaceAll('a', 'b'.repeat(1e5))",
  ])("%s is stopped", (source) => expect(() => run(source)).toThrow(/budget|more than|finite/));

  test("a regular expression that would backtrack for ever is answered", () => {
    expect(run("/^(a+)+$/.test('a'.repeat(5000) + '!')")).toBe(false);
  });
});
