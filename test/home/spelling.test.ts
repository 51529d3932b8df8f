import { expect, test } from "vitest";
import { parseDocument } from "../../src/home/documents.ts";

test.each([
  ["{ type: string, default: 3.10, enum: [3.9, 3.10, 4] }", { default: "3.10", enum: ["3.9", "3.10", "4"] }],
  ["{ type: [string, 'null'], const: 1e3, default: null }", { const: "1e3", default: null }],
  ["{ type: [string, number], enum: [3.9, 3.10] }", { enum: [3.9, "3.10"] }],
  ["{ type: array, items: { type: string }, default: [3.10] }", { default: ["3.10"] }],
  [
    "{ type: object, properties: { v: { type: string } }, default: { v: 3.10, n: 3.10 } }",
    { default: { v: "3.10", n: 3.1 } },
  ],
  ["{ a: &versions [3.10], type: string, enum: *versions }", { enum: ["3.10"] }],
  ["{ type: number, default: 3.10 }", { default: 3.1 }],
  [
    "servers: [{ variables: { v: { default: 1.0, enum: [1.0] } } }]",
    { servers: [{ variables: { v: { default: "1.0", enum: ["1.0"] } } }] },
  ],
  ["{ use: fs.write, with: { content: 3.10 } }", { with: { content: "3.10" } }],
  ["{ use: fs.write, with: { content: { price: 3.10 } } }", { with: { content: { price: 3.1 } } }],
  ["{ use: http.request, with: { headers: { Version: 2.0 } } }", { with: { headers: { Version: "2.0" } } }],
])("%s", (text, expected) => {
  expect(parseDocument(text, "f")).toMatchObject(expected);
});
