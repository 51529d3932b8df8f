import { expect, test } from "vitest";
import { summarizeItems } from "../../src/plan/bulk-wording.ts";

const item = (path, status = "succeeded") => ({ status, attempts: [{ action: `POST http://forge${path} {}` }] });
const twoIssues = [item("/issues/1/labels"), item("/issues/2/labels")];

test.each([
  [
    "Add a label to an issue",
    [...twoIssues, item("/issues/3/labels", "failed")],
    "Added a label to 2 issues, 1 failed",
  ],
  ["Add a label to an issue", [twoIssues[0], twoIssues[0]], "Add a label to an issue: 2 done"],
  ["Create a repository. It starts empty.", twoIssues, "Created 2 repositories"],
  [
    "Delete a branch",
    [item("/a"), item("/b", "unknown"), item("/c", "blocked")],
    "Deleted 1 branch, 1 of unknown outcome, 1 not run",
  ],
  ["Frobnicate the widget", twoIssues, "Frobnicate the widget: 2 done"],
])("%s is summed up truly", (description, children, summary) => {
  expect(summarizeItems({ children }, "forge.call", description)).toBe(summary);
});
