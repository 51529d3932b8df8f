import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { forecastCalls } from "../../support/changes.ts";
import { library } from "../../support/library.ts";

const workbook = (name) => readFileSync(new URL(`../../formats/workbooks/${name}.xlsx`, import.meta.url));
const value = [{ a: "=1+1", n: 2 }];

test("a workbook is replaced only if no other sheet is lost, and keeps its sheet's name", async () => {
  const { call, write, behest } = await library();
  write("two.xlsx", workbook("one-shown"));
  const overTwo = { path: "two.xlsx", value, sheet: "Days", overwrite: true };
  await expect(call("data.write", overTwo)).rejects.toThrow(/would lose 1 sheet that it has: "Lookup"/);

  write("one.xlsx", workbook("xlsxwriter"));
  const overOne = { path: "one.xlsx", value, overwrite: true };
  await expect(call("data.write", { ...overOne, sheet: "New" })).rejects.toThrow(/would lose .*"Prices"/);
  const { forecasts } = await forecastCalls(behest, [
    ["data.write", overTwo],
    ["data.write", overOne],
  ]);
  const { size } = await call("data.write", overOne);
  expect(forecasts).toMatchObject([{ problem: /would lose/ }, { changes: [{ change: "modified", bytes: size }] }]);
  expect(await call("data.read", { path: "one.xlsx", sheet: "Prices" })).toEqual(value);
});

test("a file is never given a name that belies it", async () => {
  const { call, write } = await library();
  await expect(call("data.write", { path: "a.xlsx", value: "a,b" })).rejects.toThrow(/written from rows/);
  await expect(call("data.write", { path: "a.xlsm", value })).rejects.toThrow(/macros/);
  await expect(call("data.write", { path: "a.toml", value })).rejects.toThrow(/does not write/);
  write("a.xml", "<a><b>1</b></a>");
  await expect(call("data.convert", { from: "a.xml", to: "a.csv" })).rejects.toThrow(/`element`/);
});

test("the documents of a YAML file are written as documents, also when they were filtered", async () => {
  const { behest, call, write, read } = await library();
  const documents = "kind: a\nv: 3.10\n---\nkind: b\n---\nkind: a\n";
  write("in.yaml", documents);
  const steps = [
    { id: "all", use: "data.read", with: { path: "in.yaml" } },
    { id: "some", use: "data.filter", with: { rows: "${{ steps.all.output }}", by: "kind", equals: "a" } },
    { id: "same", use: "data.write", with: { path: "all.yaml", value: "${{ steps.all.output }}" } },
    { id: "fewer", use: "data.write", with: { path: "some.yaml", value: "${{ steps.some.output }}" } },
  ];
  await behest.execute({ steps }, { yes: true });
  expect([read("all.yaml"), read("some.yaml")]).toEqual([documents, "kind: a\nv: 3.10\n---\nkind: a\n"]);
  write("list.json", '[{"kind":"a"},{"kind":"b"}]');
  await call("data.convert", { from: "list.json", to: "list.yaml" });
  expect(read("list.yaml")).toBe("- kind: a\n- kind: b\n");
});
