import { expect, test } from "vitest";
import { loopback, sandbox } from "../../support/sandbox.ts";

const integer = { type: "integer" };
const responses = { 200: { content: { "application/json": { schema: { type: "array", items: integer } } } } };

/** A tracker with the issues 1 to 4, in pages of at most 3. */
async function tracker(sizeField) {
  const { url, requests } = await loopback((request) => {
    const query = new URL(request.url, "http://x").searchParams;
    const size = Math.min(Number(query.get(sizeField) ?? 3), 3);
    const page = Number(query.get("page") ?? 1);
    return [1, 2, 3, 4].slice((page - 1) * size, page * size);
  });
  return { url, requests, box: sandbox() };
}

async function imported(size) {
  const { url, requests, box } = await tracker(size?.name);
  const parameters = [{ name: "page", in: "query", schema: integer }, ...(size ? [{ in: "query", ...size }] : [])];
  const paths = {
    "/issues": { get: { operationId: "list", parameters, responses } },
    "/issues/{id}": { post: { operationId: "close", parameters: [{ name: "id", in: "path", schema: integer }] } },
  };
  const location = box.write("api.yaml", { openapi: "3.0.3", servers: [{ url }], paths });
  const behest = await box.open();
  await behest.sources.add({ name: "api", kind: "openapi", location, options: { max_pages: 9 } });
  return { box, behest, requests };
}

test.each([
  [{ name: "limit", schema: integer }],
  [{ name: "limit", required: true, schema: { ...integer, default: 3, maximum: 3 } }],
  [{ name: "per_page", schema: { ...integer, minimum: 3 } }],
  [{ name: "page[size]", required: true, schema: { type: "string", enum: ["1", "3"] } }],
  [{ name: "size", description: "The size of the page to be returned", schema: integer }],
  [undefined],
])("with the page size %j, `limit: 2` closes 2 issues", async (size) => {
  const { behest, requests } = await imported(size);
  expect(Object.keys(behest.context.catalog.get("api.list").inputs)).toEqual(["page", "limit"]);
  const steps = [
    { id: "oldest", use: "api.list", with: { limit: 2 } },
    { id: "close", use: "api.close", for_each: "${{ steps.oldest.output }}", with: { id: "${{ item }}" } },
  ];
  await behest.execute({ steps }, { yes: true });
  const closed = requests.filter(({ method }) => method === "POST").map(({ url }) => url);
  expect(closed.sort()).toEqual(["/issues/1", "/issues/2"]);
  expect((await behest.run("api.list", { limit: 400 })).job.output).toEqual([1, 2, 3, 4]);
  expect((await behest.run("api.list")).job.output).toEqual([1, 2, 3, 4]);
});

test("a `size` that may be a filter stays an input of its own", async () => {
  const { behest } = await imported({ name: "size", description: "The shoe's size", schema: integer });
  expect(Object.keys(behest.context.catalog.get("api.list").inputs)).toEqual(["page", "size", "limit"]);
});

test("a page number with a limit counts in pages of that size", async () => {
  const { behest } = await imported({ name: "per_page", schema: integer });
  expect((await behest.run("api.list", { page: 2, limit: 2 })).job.output).toEqual([3, 4]);
});

test("the dry run says how much is fetched", async () => {
  const { box } = await imported({ name: "per_page", schema: integer });
  expect((await box.cli("plan", "api.list", "--human")).stdout).toContain("(all pages)");
  expect((await box.cli("plan", "api.list", "--input", "limit=2", "--human")).stdout).toContain("(at most 2 in all)");
  const steps = [
    { id: "count", use: "data.count", with: { rows: [1] } },
    { id: "list", use: "api.list", with: { limit: "${{ steps.count.output }}" } },
  ];
  const { stdout } = await box.cli("plan", box.write("plan.yaml", { steps }), "--human");
  expect(stdout).toContain("?per_page=‹from steps.count.output› (at most ‹steps.count.output› in all)");
});

test.each(["limit", "per_page"])("an import that the first release stored, with `%s`, takes a limit", async (name) => {
  const { url, box } = await tracker(name);
  const query = { page: "${{ inputs.page }}", [name]: `\${{ inputs.${name} }}` };
  const list = {
    effect: "read",
    inputs: { page: { ...integer, optional: true }, [name]: { ...integer, optional: true } },
    http: { method: "GET", url: `${url}/issues`, query, paginate: { max_pages: 50, page_param: "page" } },
  };
  const manifests = [{ namespace: "api", capabilities: { list } }];
  const source = { name: "api", kind: "openapi", location: "/gone.yaml", options: {}, enabled: true, manifests };
  box.writeHome("sources/openapi-api.json", JSON.stringify(source));
  expect((await box.cli("api", "list", "--limit", "2")).data).toEqual([1, 2]);
  expect((await box.cli("api", "list")).data).toEqual([1, 2, 3, 4]);
});

const ITEMS = Array.from({ length: 25 }, (_, at) => at + 1);

/** An imported list of 25 items, of which `startOf` gives the first that a query asks for. */
async function listWith(parameters, startOf, toItem = (id) => id) {
  const { url } = await loopback((request) => {
    const query = Object.fromEntries(new URL(request.url, "http://x").searchParams);
    const start = startOf(query);
    return ITEMS.slice(start, start + Math.min(Number(query.limit ?? 10), 10)).map(toItem);
  });
  const box = sandbox();
  const inQuery = Object.entries(parameters).map(([name, schema]) => ({ name, in: "query", schema }));
  const list = { 200: { content: { "application/json": { schema: { type: "array" } } } } };
  const paths = { "/items": { get: { operationId: "list", parameters: inQuery, responses: list } } };
  const location = box.write("api.yaml", { openapi: "3.0.3", servers: [{ url }], paths });
  const behest = await box.open();
  await behest.sources.add({ name: "api", kind: "openapi", location, options: { max_pages: 3 } });
  return async (args) => (await behest.run("api.list", args)).job.output;
}

test.each([
  ["from 0, with a minimum", { page: { ...integer, minimum: 0 } }, ({ page = 0 }) => page * 10],
  ["from 0, with no sign", { page: integer }, ({ page = 0 }) => page * 10],
  ["from 1, with no sign", { page: integer }, ({ page = 1 }) => (page - 1) * 10],
  ["from 1, with a minimum of 0", { page: { ...integer, minimum: 0 } }, ({ page = 1 }) => Math.max(0, page - 1) * 10],
  ["by offset", { offset: integer, limit: integer }, ({ offset = 0 }) => Number(offset)],
  ["by skip", { skip: integer }, ({ skip = 0 }) => Number(skip)],
])("a list that counts %s gives each item once", async (_, parameters, startOf) => {
  const list = await listWith(parameters, startOf);
  expect(await list({})).toEqual(ITEMS);
  expect(await list({ limit: 15 })).toEqual(ITEMS.slice(0, 15));
});

test("the first page is not given twice when its items have changed meanwhile", async () => {
  let views = 0;
  const toItem = (id) => ({ id, views: views++ });
  const list = await listWith({ page: integer }, ({ page = 1 }) => (page - 1) * 10, toItem);
  expect((await list({})).map(({ id }) => id)).toEqual(ITEMS);
});
