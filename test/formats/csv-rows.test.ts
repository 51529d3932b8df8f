import fc from "fast-check";
import { expect, test } from "vitest";
import { readRows } from "../../src/formats/csv-rows.ts";

function outcome(text, separator) {
  try {
    return [...readRows(text, { separator })];
  } catch (error) {
    return error.message;
  }
}

test("text in blocks of lines gives the rows of the whole text", () => {
  const text = fc.string({ unit: fc.constantFrom("a", ",", "\t", '"', '"', "\n", "\r\n", " "), maxLength: 40 });
  const property = fc.property(text, fc.constantFrom(",", "\t"), (whole, separator) => {
    expect(outcome(() => whole.split(/(?<=\n)/), separator)).toEqual(outcome(whole, separator));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
