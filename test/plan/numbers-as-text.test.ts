import { expect, test } from "vitest";
import { parseDocument } from "../../src/home/documents.ts";
import { sandbox } from "../support/sandbox.ts";

const loop = (items, value) => `steps:\n  - id: a\n    for_each: ${items}\n    value: ${JSON.stringify(value)}\n`;
const after = (first, value) =>
  `steps:\n  - { id: a, value: ${first} }\n  - { id: b, value: ${JSON.stringify(value)} }\n`;

test.each([
  loop("[3.9, 3.10]", "python${{ item }}"),
  loop("[3.10]", "${{ 'python' + item }}"),
  loop("[3.10]", "${{ `python${item}` }}"),
  loop("[3.10]", "${{ String(item) }}"),
  loop("[3.10]", "v${{ index > 0 ? item : 'none' }}"),
  loop("[{ python: 3.10, os: linux }]", "python${{ item.python }}"),
  after("3.10", "python${{ steps.a.output }}"),
  after("[3.10]", "${{ steps.a.output.join(' ') }}"),
  after("[{ v: 3.10 }]", "${{ steps.a.output.map(x => 'v' + x.v) }}"),
  after("[{ v: 3.10 }]", "${{ steps.a.output.map('v').join() }}"),
  after("[{ v: 3.10 }]", "v${{ steps.a.output.first().v }}"),
  `inputs: { all: { type: array, default: [3.10] } }\n${loop("${{ inputs.all }}", "python${{ item }}")}`,
  "namespace: a\ncapabilities:\n  b:\n    inputs: { v: { default: 3.10 } }\n    exec: { argv: [use, '${{ inputs.v }}'] }\n",
  '{ "steps": [{ "id": "a", "for_each": [3.10], "value": "python${{ item }}" }] }',
])("3.10 would end up in text: %j", (text) => {
  expect(() => parseDocument(text, "f")).toThrow(/f:\d+: 3\.10 is a number/);
});

test.each([
  loop("[0.50, 1.0]", "${{ item * 2 }}"),
  loop("[0.50]", "costs ${{ item * 2 }}"),
  loop("[0.50]", "costs ${{ item.toFixed(2) }}"),
  loop("[0.50]", { price: "${{ item }}" }),
  loop("[{ name: tea, price: 0.50 }]", "a cup of ${{ item.name }}"),
  loop("[3.9, '3.10']", "python${{ item }}"),
  after("[{ name: tea, price: 0.50 }]", "${{ steps.a.output.map(x => x.name).join() }}, ${{ steps.a.output.length }}"),
  after("[{ name: tea, price: 0.50 }]", "try ${{ steps.a.output.find(x => x.price < 1).name }}"),
  after("[{ name: tea, price: 0.50 }]", "try ${{ steps.a.output.map('name') }}"),
  after("[0.50]", "in all ${{ steps.a.output.sum() }}"),
  `inputs: { rate: { type: number, default: 0.50 } }\n${loop("[1]", "at ${{ inputs.rate }}")}`,
  loop("[0.50]", "${{ item + }}"),
])("a number that is used as one is accepted: %j", (text) => {
  expect(parseDocument(text, "f").steps[0].id).toBe("a");
});

test("a plan is refused before it runs, and runs once the version is text", async () => {
  const box = sandbox();
  box.write("bad.yaml", loop("[3.10]", "python${{ item }}"));
  expect(await box.cli("execute", "bad.yaml", "--json")).toMatchObject({ exitCode: 82 });
  box.write("good.yaml", `inputs: { v: { type: string, default: 3.10 } }\n${loop("[1]", "python${{ inputs.v }}")}`);
  expect((await box.cli("execute", "good.yaml", "--json")).stdout).toContain("python3.10");
});
