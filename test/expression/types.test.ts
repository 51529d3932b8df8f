import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeFault } from "../../src/core/errors.ts";
import { FUNCTION_NAMES, METHOD_NAMES } from "../../src/expression/functions/index.ts";
import { inferSchema, mismatch, showType, typeOf } from "../../src/expression/types.ts";

const [text, number] = [{ type: "string" }, { type: "number" }];
const object = (properties, more) => ({ type: "object", properties, ...more });
const list = (items) => ({ type: "array", items });
const Post = object(
  {
    author: text,
    score: number,
    state: { enum: ["open", "closed"] },
    note: text,
    replies: list({ $ref: "#/$defs/Post" }),
  },
  { required: ["author", "score", "state", "replies"] },
);
const scope = {
  posts: { ...list({ $ref: "#/$defs/Post" }), $defs: { Post } },
  pet: { oneOf: [object({ name: text, barks: number }), object({ name: text }), { type: "null" }] },
  both: { allOf: [object({ a: text }), object({ b: { ...number, nullable: true } })] },
  open: object({ a: text }, { additionalProperties: true }),
  loop: { $ref: "#/$defs/A", $defs: { A: { anyOf: [{ $ref: "#/$defs/A" }, { $ref: "#/$defs/A" }] } } },
  free: { type: "object" },
};
const check = (source) => typeOf(`\${{ ${source} }}`, scope);

test.each([
  ["posts[0].replies[0].replies.map(p => p.author)", "string[]"],
  [
    "posts.filter(p => p.score > 1).map(({ author, note }) => ({ author, note: note ?? '' }))",
    "{ author: string, note: string }[]",
  ],
  ["Object.entries(posts.countBy('author')).map(([name, count]) => count)", "integer[]"],
  ["posts.groupBy('state').open.sum('score')", "number"],
  ["posts.find(p => p.score)?.author", "string | null"],
  ["{ ...posts[0].pick('author', 'note'), n: 1 }", "{ author: string, note?: string, n: integer }"],
  ["[...posts.map('author'), 1]", "(string | integer)[]"],
  ["(posts.map('score') || []).concat([])", "number[]"],
  ["pet.barks", "number | null"],
  ["both", "{ a: string, b: number | null }"],
  ["[open.other, free.any.thing, loop.a, posts[0]?.unlisted]", "any[]"],
])("%s is %s", (source, shown) => {
  const { type, faults } = check(source);
  expect([showType(type), faults]).toEqual([shown, []]);
});

test.each([
  ["posts.sortBy('score').slice(1).map(p => p.auther)", "no field `auther`; did you mean `author`?"],
  ["posts.flatMap(p => p.replies).sortBy('scor')", "did you mean `score`?"],
  ["posts[0].auther ?? ''", "did you mean `author`?"],
  ["posts.author", ".map(x => x.author)"],
  ["posts[0].author > 3", "cannot order text against a number"],
  ["posts[0].author === 3", "never equal"],
  ["posts[0].state === 'opne'", "did you mean `open`?"],
  ["posts.sum('author')", "needs numbers"],
  ["posts[0].score.trim()", "`trim` needs text"],
  ["posts.slice('1')", "argument 1 is text"],
  ["both.c", "no field `c`"],
  ["{ page: { posts } }.score", "did you mean `page.posts[0].score`?"],
  ["posts[0].nowhere", "there are: author, score"],
  ["post", "did you mean `posts`?"],
  ["/(?!a)/.test('')", "cannot look ahead"],
  ["1 +", "syntax error"],
])("%s is a fault", (source, message) => {
  expect(check(source).faults.map(describeFault)).toEqual([expect.stringContaining(message)]);
});

test("every fault has its place, and optional fields are named", () => {
  const { faults, optional } = typeOf({ a: ["${{ x }}", { b: "${{ y }} ${{ posts[0].note }}" }] }, scope);
  expect([faults.map(({ place }) => place), optional]).toEqual([["a[0]", "a[1].b"], ["note"]]);
});

test.each([
  [{}, text, undefined],
  [number, { type: "integer" }, undefined],
  [{ type: ["string", "null"] }, text, undefined],
  [{ type: "null" }, { ...text, optional: true }, undefined],
  [text, { anyOf: [number, text] }, undefined],
  [scope.posts, scope.posts, undefined],
  [list(text), text, "expected string, got string[]"],
  [list(text), list(number), "in each item, expected number, got string"],
  [object({ a: text }), object({ b: text }, { required: ["b"] }), "the field `b` is missing"],
  [check("'opne'").type, Post.properties.state, '"opne" is not one of the choices; did you mean `open`?'],
])("mismatch %#", (actual, wanted, reason) => expect(mismatch(actual, wanted)).toBe(reason));

test("a schema that refers to itself is shown to a depth", () => {
  expect(showType(scope.posts, 1)).toBe(
    '{ author: string, score: number, state: "open" | "closed", note?: string, replies: object[] }[]',
  );
});

test("an inferred schema holds names and types, and no values", () => {
  const schema = inferSchema([
    { id: 2n ** 60n, key: "hunter2", gone: null },
    { id: 1, key: null, tags: [] },
  ]);
  expect(showType(schema)).toBe("{ id: number, key: string | null, gone?: any, tags?: any[] }[]");
  expect(JSON.stringify(schema)).not.toContain("hunter2");
});

test("the manual lists the whole table", () => {
  const manual = readFileSync(new URL("../../docs/reference/expressions.md", import.meta.url), "utf8");
  const missing = [...FUNCTION_NAMES, ...METHOD_NAMES].filter((name) => !new RegExp(`\`${name}[(\`]`).test(manual));
  expect(missing).toEqual([]);
});
