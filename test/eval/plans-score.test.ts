import { expect, test } from "vitest";
import { compare } from "./plans-score.ts";

const SET = {
  ids: new Map(Object.entries({ find: "api.find", news: "api.news" })),
  inputName: String,
  lookup: () => {},
};
const QUERY = {
  plan: [
    { id: "a", capability: "find", args: { name: "Peru" }, needs: [] },
    { id: "b", capability: "news", args: { place: "${a.code}", count: 3 }, needs: ["a"] },
  ],
};
const drafted = (args) => [
  { id: "country", use: "api.find", with: { name: "peru" } },
  { id: "stories", use: "api.news", with: { place: "${{ steps.country.output.code }}", count: "3", ...args } },
];

test("a plan matches the gold one whatever its steps are called", () => {
  expect(compare(drafted(), QUERY, SET).matches).toBe(true);
});

test.each([
  ["a literal for a reference", { place: "PE" }, { edges: { shared: 0 }, args: { shared: 2 } }],
  ["the wrong field", { place: "${{ steps.country.output.name }}" }, { edges: { shared: 1 }, args: { shared: 2 } }],
  ["an invented argument", { topic: "sport" }, { args: { shared: 3, found: 4 } }],
])("and not with %s", (_, args, counts) => {
  expect(compare(drafted(args), QUERY, SET)).toMatchObject({ matches: false, steps: { shared: 2 }, ...counts });
});
