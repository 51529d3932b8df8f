import { expect, onTestFinished, test } from "vitest";
import { table } from "../../src/cli/views/table.ts";

function inColumns(columns, rows) {
  const before = process.stdout.columns;
  onTestFinished(() => {
    process.stdout.columns = before;
  });
  process.stdout.columns = columns;
  return table(rows).split("\n");
}

const row = { id: "shop.order.refund", total: 1234567890123456789012n, note: "日本語".repeat(20) };

test("a narrow table clips text, and never a number or an id", () => {
  expect(inColumns(60, [row])[1]).toBe("shop.order.refund  1234567890123456789012  日本語日本語日本…");
});

test("rows that cannot fit are shown field by field", () => {
  expect(inColumns(40, [row]).slice(0, 2)).toEqual(["id     shop.order.refund", "total  1234567890123456789012"]);
});
