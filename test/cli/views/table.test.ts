import { expect, onTestFinished, test } from "vitest";
import { showValue } from "../../../src/cli/views/table.ts";

function inColumns(columns, rows) {
  const before = process.stdout.columns;
  onTestFinished(() => {
    process.stdout.columns = before;
  });
  process.stdout.columns = columns;
  return showValue(rows).split("\n");
}

const row = { id: "shop.order.refund", total: 1234567890123456789012n, note: "日本語".repeat(20) };

test("a narrow table clips text, and never a number or an id", () => {
  expect(inColumns(60, [row])[1]).toBe("shop.order.refund  1234567890123456789012  日本語日本語日本…");
});

test("rows that cannot fit are shown field by field", () => {
  expect(inColumns(40, [row]).slice(0, 2)).toEqual(["id     shop.order.refund", "total  1234567890123456789012"]);
});

test("a table inside a result leaves room for its indent", () => {
  const lines = inColumns(60, { outer: { rows: [{ name: "a", note: "x".repeat(100) }] } });
  expect(Math.max(...lines.map((line) => line.length))).toBe(60);
});

test("rows of very many columns show those that name them, and say so", () => {
  const links = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`link_${at}`, "x".repeat(50)]));
  const issues = [1, 2].map((number) => ({ ...links, user: { id: 1 }, comments: 3, number, title: "It crashes" }));
  expect(inColumns(40, issues)).toEqual([
    "number  title       comments",
    "     1  It crashes         3",
    "     2  It crashes         3",
    "(3 of 24 columns; --format yaml gives all)",
  ]);
});
