import { expect, test } from "vitest";
import { loopback } from "../support/sandbox.ts";
import { SHOP, tool, withCatalog } from "./catalog.ts";

const TOPICS = [/reimburse|refund/i, /dispatch|ship/i];

/** An endpoint for which texts are alike when they share a topic. It answers out of order, as the API allows. */
async function embedder(spoil = () => undefined) {
  const server = await loopback((request, response) => {
    const data = JSON.parse(request.body).input.map((text, index) => ({
      index,
      embedding: [0.1, ...TOPICS.map((topic) => (topic.test(text) ? 3 : 0))],
    }));
    return spoil(response) ?? { data: data.reverse() };
  });
  const model = (name = "small") => ({ model: { embeddings: { base_url: server.url, name } } });
  const taken = () => server.requests.splice(0).flatMap(({ body }) => JSON.parse(body).input);
  return { ...server, model, taken };
}

test("finds by meaning what shares no word with the request, clause by clause", async () => {
  const { model, requests } = await embedder();
  const { ids } = await withCatalog([SHOP], model());
  expect((await ids("reimburse"))[0]).toBe("shop.order.refund");
  expect(JSON.parse(requests[0].body)).toEqual({ model: "small", input: ["reimburse"], encoding_format: "float" });
  expect(await ids("reimburse the buyer and dispatch the goods", { limit: 3 })).toEqual(
    expect.arrayContaining(["shop.order.refund", "shop.parcel.ship"]),
  );
  expect(await ids("reimburse", { namespace: "other" })).toEqual([]);
});

test("a description with too many tokens for the model is cut, and the others are kept whole", async () => {
  const { model, requests, taken } = await embedder((response) => {
    const isTooLong = JSON.parse(requests.at(-1).body).input.some((text) => text.length > 300);
    const error = { message: "input (575 tokens) is larger than the max context size (512 tokens). skipping" };
    if (isTooLong)
      return response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error }));
  });
  const capabilities = { ...SHOP.capabilities, long: tool(`Dispatch ${"货物".repeat(400)}`) };
  const { ids } = await withCatalog([{ ...SHOP, capabilities }], model());
  expect((await ids("reimburse"))[0]).toBe("shop.order.refund");
  expect(await ids("ship")).toContain("shop.long");
  expect(taken().findLast((text) => text.includes("货物")).length).toBeLessThanOrEqual(300);
});

test("embeds each capability once, and again only if it is reworded or the model changes", async () => {
  const { model, taken } = await embedder();
  const { box, ids } = await withCatalog([SHOP], model());
  await Promise.all([ids("reimburse"), ids("reimburse")]);
  expect(taken().filter((text) => text.includes("Ship a parcel"))).toHaveLength(1);

  await (await box.open()).search("reimburse");
  expect(taken()).toEqual(["reimburse"]);

  const reworded = { ...SHOP, capabilities: { ...SHOP.capabilities, menu: tool("Dispatch") } };
  box.writeHome("capabilities/shop.json", JSON.stringify(reworded));
  expect(await ids("ship")).toContain("shop.menu");
  expect(taken()).toEqual(["ship", "shop menu: Dispatch"]);

  box.writeHome("config.yaml", model("large"));
  await ids("ship");
  expect(taken()).toContain("shop menu: Dispatch");
});

test("a model's prefixes go before each request and each description, and a busy endpoint is asked again", async () => {
  let refusals = 1;
  const { model, taken } = await embedder((response) => {
    if (refusals-- > 0) return response.writeHead(429, { "retry-after": "0" }).end("{}");
  });
  const embeddings = { ...model().model.embeddings, query_prefix: "query: ", passage_prefix: "passage: " };
  const { ids } = await withCatalog([SHOP], { model: { embeddings } });
  expect((await ids("reimburse"))[0]).toBe("shop.order.refund");
  const [refused, query, ...descriptions] = taken();
  expect([refused, query]).toEqual(["query: reimburse", "query: reimburse"]);
  expect(new Set(descriptions.map((text) => text.slice(0, 9)))).toEqual(new Set(["passage: "]));
});

test("a secret in a request is not sent to the endpoint", async () => {
  const { model, taken } = await embedder();
  const { box, ids } = await withCatalog([SHOP], model());
  box.writeHome(".env", "SHOP_TOKEN=tok-4f9a8b7c");
  expect(await ids("reimburse the buyer with tok-4f9a8b7c and dispatch the goods")).toContain("shop.order.refund");
  expect(taken().join()).not.toContain("4f9a8b7c");
});

test("what is switched off is not sent to the endpoint", async () => {
  const { model, taken } = await embedder();
  const { box, ids } = await withCatalog([SHOP], { ...model(), disabled: ["shop.parcel.*"] });
  await ids("dispatch");
  expect(taken().join()).not.toContain("Ship a parcel");
  box.writeHome("config.yaml", model());
  expect(await ids("dispatch")).toContain("shop.parcel.ship");
});

test.each([
  ["fails", (response) => response.writeHead(500).end("down")],
  ["hangs up", (response) => response.destroy()],
  ["gives too few vectors", () => ({ data: [] })],
  ["gives zeros", () => ({ data: [{ index: 0, embedding: [0, 0, 0] }] })],
  ["gives a page", (response) => response.end("<html>")],
])("when the endpoint %s, words alone are searched with a notice, until it recovers", async (_, spoil) => {
  let down = true;
  const { model } = await embedder((response) => (down ? spoil(response) : undefined));
  const { ids, notices } = await withCatalog([SHOP], model());
  expect((await ids("refund"))[0]).toBe("shop.order.refund");
  expect(notices).toEqual([expect.stringContaining("words alone")]);
  down = false;
  expect((await ids("reimburse"))[0]).toBe("shop.order.refund");
});
