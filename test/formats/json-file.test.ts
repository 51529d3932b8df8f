import { expect, test } from "vitest";
import { parseJsonFile, parseJsonLines } from "../../src/formats/json-file.ts";

const read = (text) => parseJsonFile(text, () => {});

test.each(['{"id":1,\n"id":2}', '[{"a":{"id":0}},\n{"id":1,"b":{"id":3},"\\u0069d":2}]', '// a "\n{"id":1,"id":2,}'])(
  "a repeated key is refused with its line: %j",
  (text) => expect(() => read(text)).toThrow('line 2: The key "id" is repeated.'),
);

test("JSON lines may share keys, but not repeat them", () => {
  expect(parseJsonLines('{"a":{"a":"\\"a\\":"}}\n{"a":2}')).toEqual([{ a: { a: '"a":' } }, { a: 2 }]);
  expect(() => parseJsonLines('{"a":1}\n\n{"a":2,"a":3}')).toThrow(/line 3/);
});

test("a key in a comment is not a repeated one", () => expect(read('{"a":1 // "a":2\n}')).toEqual({ a: 1 }));

test.each(["{},", "1.0,", "0,0,0,"])("millions of %j are refused before they are built", (item) => {
  expect(() => read(`[${item.repeat(4e6)}0]`)).toThrow(/so many values/);
});
