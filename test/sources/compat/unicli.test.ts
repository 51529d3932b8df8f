import { expect, test } from "vitest";
import { unicli } from "../../../src/sources/compat/unicli/index.ts";

const adapter = (...pipeline) => unicli({ site: "shop", name: "list", pipeline }, "list.yaml")[0];
const fetch = { url: "http://127.0.0.1/" };

test.each(["merge", "fallback"])("an adapter whose stage has `%s` is skipped, not run without it", (key) => {
  expect(adapter({ fetch, [key]: true })).toMatchObject({
    manifests: [],
    skipped: [{ reason: expect.stringContaining(key) }],
  });
});

test("stages are ordered with `after`, so that a branch that is not taken skips nothing that follows", () => {
  const branch = JSON.parse('{ "if": "false", "then": [{ "limit": 1 }] }');
  const { steps } = adapter({ fetch }, branch, { limit: 2 }).manifests[0].capabilities.list;
  expect(steps.slice(1).map(({ after, needs }) => ({ after, needs }))).toEqual(
    steps.slice(0, -1).map(({ id }) => ({ after: [id] })),
  );
});
