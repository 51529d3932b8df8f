import { expect, test } from "vitest";
import { parseCsv } from "../../../src/formats/csv.ts";
import { tableOf } from "../../../src/planner/look/datasets.ts";

const namesIn = (lines) =>
  tableOf(parseCsv(lines.replaceAll(" / ", "\n"), { keepRows: "all" }), true).columns.map(({ name }) => name);

test.each([
  "Ann Lee,Berlin / Bob Ray,Paris",
  "Ann,42 / Bob,17",
  "Ann,2024 / Bob,2019 / Cy,2020",
  "ann@example.com,admin / bob@example.com,user",
  "ann,berlin / bob,paris",
  "Ann,unknown / Bob,12 / Cy,13",
  "Ann,,Berlin / Bob,1,Paris / Cy,2,Rome",
  "Widget,A1 / Gadget,B2 / Gizmo,C3",
  "2026-01-01,Payment due / 2026-01-02,Refund",
  "Acme Company,Ann Lee / Globex,Bob Ray / Initech,Cy Day",
  "Ann,Lee,$12.50 / Bob,Ray,$3.00",
  "Ann,true / Bob,false",
  "Zed / Ann / Bob",
  "Ann,Berlin,42",
])("the first record of %s is not shown", (lines) => {
  expect(namesIn(lines).filter(Boolean)).toEqual([]);
});

test.each([
  "name,city / Ann,Berlin",
  "Name,City / Ann,Berlin / Bob,Paris",
  "First Name,Last Name,Hobby / Ann,Lee,chess",
  "Kunde,Betrag / Ann,12 / Bob,3",
  "fruit,weight / apple,3",
  "Species,Mass / Owl,3",
  "region,2024,2025 / north,10,20 / south,30,40",
  "team,Q1,Q2 / red,10,20 / blue,30,40",
  "sku,sales_2025,address1 / A-1,10,Main St / A-2,30,High St",
  "x,y / 1,2 / 3,4",
  "col1,col2,col3 / 1,2,3 / 4,5,6",
  "id,ip,p95 / 1,10.0.0.1,3.5 / 2,10.0.0.2,4.5",
  "first,last / Ann,Lee / Bob,Ray",
  "email / ann@example.com",
  "level,msg / info,started / warn,slow",
  "id,name / 1,Ann / id,name / 2,Bob",
])("the header of %s is shown", (lines) => {
  expect(namesIn(lines).join()).toBe(lines.split(" / ")[0]);
});

test("a heading that is data is left out of a real header", () => {
  expect(namesIn("task,ann@example.com,2026-01-31,hours / a,1,2,3 / b,4,5,6")).toEqual([
    "task",
    undefined,
    undefined,
    "hours",
  ]);
});
