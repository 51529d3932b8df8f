import { expect, test } from "vitest";
import { groupByStep, headlineOf, showSize, totalOf, warningsOf } from "../../src/plan/preview-wording.ts";

const call = (step, changes, more = {}) => ({ step, use: "a.b", effect: "write", action: "a b", changes, ...more });

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [1000, "1.0 kB"],
  [999_990, "1.0 MB"],
  [2_100_000_000, "2.1 GB"],
])("%d bytes are %s", (bytes, words) => expect(showSize(bytes)).toBe(words));

test("a step's items share a headline, which counts a folder's files", () => {
  const files = Array.from({ length: 1200 }, (_, at) =>
    call(`rm[${at}]`, [{ path: `${at}`, change: "deleted", bytes: 1000 }]),
  );
  const folder = call("rm[1200]", [{ path: "old", change: "deleted", bytes: 800_000, files: 30 }]);
  expect(groupByStep([...files, folder]).map((group) => headlineOf(group))).toEqual([
    "Delete 1,200 files and 1 folder with 30 files, 2.0 MB",
  ]);
});

test("the closing count takes a file once, however many steps change it", () => {
  const pending = [
    call("a", [{ path: "new", change: "added", bytes: 1 }]),
    call("b", [{ path: "new", change: "modified", bytes: 5 }]),
    call("c", [{ path: "old", change: "modified" }]),
    call("d", [{ path: "old", change: "modified" }], { irreversible: "too large" }),
    call("e", undefined, { action: "POST https://example.com {}" }),
    call("f", undefined, { problem: "it exists" }),
  ];
  expect(totalOf(pending)).toBe("create 1 file, 5 B; change 1 file; send 1 request");
  expect(warningsOf(pending, ["g"])).toEqual([
    "1 call would fail.",
    "1 call cannot be undone.",
    "1 more step follows.",
  ]);
});
