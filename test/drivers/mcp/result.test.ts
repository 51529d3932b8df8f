import { expect, test } from "vitest";
import { toOutput } from "../../../src/drivers/mcp/result.ts";

const blocks = (...texts) => ({ content: texts.map((text) => ({ type: "text", text })) });

test.each([
  [[], [], []],
  [['{"a":1}'], { a: 1 }, [{ a: 1 }]],
  [
    ['{"a":1}', '{"a":2}'],
    [{ a: 1 }, { a: 2 }],
    [{ a: 1 }, { a: 2 }],
  ],
  [["[1,2]"], [1, 2], [1, 2]],
  [["a", "b"], "a\nb", ["a", "b"]],
  [[""], "", [""]],
])("the blocks %j are %j, or %j where a list is declared", async (texts, untyped, declared) => {
  expect(await toOutput("t", blocks(...texts), { capability: {} })).toEqual(untyped);
  expect(await toOutput("t", blocks(...texts), { capability: { output: { type: "array" } } })).toEqual(declared);
});

test("an image beside structured content is not dropped in silence", async () => {
  const logged = [];
  const result = { structuredContent: { a: 1 }, content: [{ type: "image", data: "", mimeType: "image/png" }] };
  expect(await toOutput("t", result, { log: (...entry) => logged.push(entry) })).toEqual({ a: 1 });
  expect(logged).toEqual([["notice", expect.stringContaining("image")]]);
});
