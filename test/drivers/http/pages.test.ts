import fc from "fast-check";
import { expect, test } from "vitest";
import { withPagingLimit } from "../../../src/plan/paging.ts";
import { loopback } from "../../support/sandbox.ts";
import { sessionOn } from "../support.ts";

const queryOf = (request) => Object.fromEntries(new URL(request.url, "http://x").searchParams);
const pageOf = (request) => Number(queryOf(request).page ?? 1);
const paginate = { max_pages: 50, page_param: "page" };
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

test("a limit gives the start of the list, whatever the server's pages are like", async () => {
  let server = {};
  const { url, requests } = await loopback((request, response) => {
    const size = Math.min(Number(queryOf(request).size ?? server.usual), server.largest);
    const page = pageOf(request);
    if (server.links && page * size < server.count) {
      response.setHeader("link", `</?page=${page + 1}&size=${size}>; rel="next"`);
    }
    return upTo(server.count).slice((page - 1) * size, page * size);
  });
  const { call } = await sessionOn();
  const inputs = { limit: { type: "integer", optional: true } };
  const list = withPagingLimit({ inputs, http: { url, query: { size: "${{ inputs.limit }}" }, paginate } });
  const sizes = fc.integer({ min: 1, max: 9 });
  const servers = fc.record({ count: fc.nat(30), usual: sizes, largest: sizes, links: fc.boolean() });
  const limits = fc.option(fc.integer({ min: 1, max: 35 }));
  const property = fc.asyncProperty(servers, limits, async (generated, limit) => {
    server = generated;
    requests.length = 0;
    expect(await call(list, { limit })).toEqual(upTo(Math.min(server.count, limit ?? server.count)));
    if (limit && limit <= Math.min(server.largest, server.count)) expect(requests).toHaveLength(1);
  });
  await fc.assert(property, { seed: 13, numRuns: 60 });
});

test.each([
  ["in its url", "/?size=${{ inputs.limit }}", undefined],
  ["in its query", "/", { size: "${{ inputs.limit }}" }],
])("a manifest's default for a limit %s is a page size, and cuts no list", async (_, path, query) => {
  const { url, requests } = await loopback((request) => [[1, 2], [3]][pageOf(request) - 1]);
  const inputs = { limit: { type: "integer", default: 2 } };
  const list = withPagingLimit({ inputs, http: { url: url + path, query, paginate } });
  const { call } = await sessionOn();
  expect(await call(list)).toEqual([1, 2, 3]);
  expect(queryOf(requests[0]).size).toBe("2");
  expect(await call(list, { limit: 1 })).toEqual([1]);
  expect(withPagingLimit(list)).toEqual(list);
});

test("a select that reads the limit is given every item", async () => {
  const { url } = await loopback((request) => [[1, 2], [3, 4], []][pageOf(request) - 1]);
  const select = "${{ result.filter(n => n > 2).slice(0, inputs.limit) }}";
  const list = withPagingLimit({ inputs: { limit: { type: "integer" } }, http: { url, paginate }, select });
  expect(await (await sessionOn()).call(list, { limit: 1 })).toEqual([3]);
});

test.each(['</docs>; rel="help"', '</old>; rel="next-archive"', '</a>; title="x; rel=next"; rel=help'])(
  "the link %s does not end the paging",
  async (link) => {
    const { url } = await loopback((request, response) => {
      response.setHeader("link", link);
      return [[1, 2], [3]][pageOf(request) - 1];
    });
    expect(await (await sessionOn()).call({ http: { url, paginate } })).toEqual([1, 2, 3]);
  },
);

test("linked pages that hold the same items are all kept", async () => {
  const { url } = await loopback((request, response) => {
    if (pageOf(request) < 3) response.setHeader("link", `</?page=${pageOf(request) + 1}>; rel=next`);
    return [0];
  });
  expect(await (await sessionOn()).call({ http: { url, paginate } })).toEqual([0, 0, 0]);
});

test("the server's count carries the paging past a short page, and a shortfall is said", async () => {
  const { url } = await loopback((request) => ({ total_count: 9, items: [[1, 2], [3], [4], []][pageOf(request) - 1] }));
  const { call, logged } = await sessionOn();
  expect((await call({ http: { url, paginate: { ...paginate, items: "items" } } })).items).toEqual([1, 2, 3, 4]);
  expect(logged.notice).toContain("counts 9 items");
});

test("a list that max_pages cuts fails or says so, unless the limit was met", async () => {
  const { url } = await loopback((request) => [pageOf(request)]);
  const { call, logged } = await sessionOn();
  const list = withPagingLimit({ inputs: {}, http: { url, paginate: { ...paginate, max_pages: 2 } } });
  expect(await call(list, { limit: 2 })).toEqual([1, 2]);
  await expect(call(list, { limit: 3 })).rejects.toThrow("more than 2 pages");
  expect(logged.notice).toBeUndefined();
  expect(await call({ ...list, select: "${{ response.partial ? result : [] }}" })).toEqual([1, 2]);
  expect(logged.notice).toContain("only those were fetched");
});

test.each([
  [{ link: "</?page=2>; rel=next" }, [1], true],
  [{}, { data: [1], has_more: true }, true],
  [{}, { items: [1], nextPageToken: "a" }, true],
  [{}, { items: [1], next_cursor: "" }, false],
])("a call that is not paged says whether the server has more: %j %j", async (headers, body, hasMore) => {
  const { url } = await loopback((_, response) => response.writeHead(200, headers).end(JSON.stringify(body)));
  const { call, logged } = await sessionOn();
  expect(await call({ http: { url } })).toEqual(body);
  expect(/the server has more/.test(logged.notice)).toBe(hasMore);
});
