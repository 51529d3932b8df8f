import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { candidates } from "../../src/search/index.ts";
import { many, SHOP, tool, withCatalog } from "./catalog.ts";

describe("words", () => {
  test.each([
    ["another ending", "refunding", "shop.order.refund"],
    ["part of an identifier", "barcode", "shop.scanBarcodeImage"],
    ["an example", "money back", "shop.order.refund"],
    ["an input's name", "postcode", "shop.parcel.ship"],
    ["an input's description", "courier", "shop.parcel.ship"],
    ["a synonym", "erase a customer", "shop.customer.delete"],
    ["swapped letters", "refnud", "shop.order.refund"],
    ["swapped first letters", "erfund", "shop.order.refund"],
    ["a missing letter", "invoce", "shop.invoice.print"],
    ["a word cut short", "invo", "shop.invoice.print"],
    ["a language without spaces", "请帮我查询明天的天气", "shop.tianqi"],
    ["a word without its accent", "CAFE", "shop.menu"],
    ["a name that is a stop word", "which", "shop.which"],
    ["its id", "call shop.menu to refund an order", "shop.menu"],
  ])("finds a capability by %s", async (_, words, id) => {
    const { ids } = await withCatalog([SHOP]);
    expect((await ids(words))[0]).toBe(id);
  });

  test("a known word is not corrected, and nonsense finds nothing", async () => {
    const { ids } = await withCatalog([
      { namespace: "zoo", capabilities: { a: tool("Feed a horse"), b: tool("Clean a house") } },
    ]);
    expect(await ids("horse")).toEqual(["zoo.a"]);
    for (const words of ["zzqqxx", "?!", "'\"; -- % \\", "constructor __proto__"]) expect(await ids(words)).toEqual([]);
  });

  test("a namespace is found however it is spelt, and its capabilities come first", async () => {
    const capabilities = { top: tool("Top stories"), user: tool("A user's profile") };
    const { ids } = await withCatalog(
      ["reddit", "hackernews", "lobsters"].map((namespace) => ({ namespace, capabilities })),
    );
    expect((await ids("top stories on Hacker News"))[0]).toBe("hackernews.top");
    expect((await ids("lobsters profile"))[0]).toBe("lobsters.user");
    expect(await ids("reddit top stories", { namespace: "lobsters" })).toEqual(["lobsters.top"]);
  });

  test("a very long request is answered", async () => {
    const { ids } = await withCatalog([SHOP]);
    expect(await ids(`refund ${"a.b-'c, and \"".repeat(100_000)}`)).toContain("shop.order.refund");
  });
});

describe("requests", () => {
  test("each clause finds a tool, though one has hundreds of matches", async () => {
    const { ids } = await withCatalog([SHOP, many("charts", 300, "Draw a quarterly revenue chart with a legend")]);
    expect(await ids("draw a quarterly revenue chart with a legend, then print it", { limit: 20 })).toContain(
      "shop.invoice.print",
    );
  });

  test("a tool that gives the id which a match needs comes along", async () => {
    const { behest } = await withCatalog([SHOP]);
    const hits = await behest.search("money back");
    expect(hits.map(({ id }) => id)).toEqual(["shop.order.refund", "shop.order.list"]);
    expect(hits[0].score).toBeGreaterThanOrEqual(hits[1].score);
  });

  test.each([
    ["read notes.txt", "fs.read"],
    ["delete ~/git/status/log", "fs.delete"],
    ["download https://example.com/git/branches", "http.download"],
    ["search for 'git commit' in src/", "text.search"],
  ])("the values in %s do not mislead", async (request, id) => {
    const { ids } = await withCatalog([], { disabled: [] });
    expect((await ids(request))[0]).toBe(id);
  });
});

describe("what may be found", () => {
  test("nothing hidden, switched off or shadowed, however many of those match better", async () => {
    const old = {
      namespace: "fs",
      capabilities: { read: tool("Polish a teapot and a kettle"), part: tool("Teapot", { hidden: true }) },
    };
    const { ids } = await withCatalog([old, many("off", 700, "Teapot")], { disabled: ["off.*"] });
    expect(await ids("teapot")).toEqual(["fs.read"]);
    expect((await ids("fs read file")).filter((id) => id === "fs.read")).toHaveLength(1);
  });

  test("the planner is offered only what is installed", async () => {
    const absent = { ...many("absent", 200, "Refund"), requires: { program: "no-such-program" } };
    const { behest, ids } = await withCatalog([SHOP, absent]);
    expect(await ids("refund", { limit: 500 })).toHaveLength(202);
    const offered = await candidates(behest.context.catalog, "refund", 5);
    expect(offered.map(({ id }) => id)).toEqual(["shop.order.refund", "shop.order.list"]);
  });

  test("rewording or removing a manifest leaves nothing of it in the index", async () => {
    const { behest, box, ids } = await withCatalog([SHOP]);
    const index = () => behest.context.home.db.all("SELECT term, block, hex(data) FROM postings ORDER BY 1, 2");
    const before = { index: index(), hits: await behest.search("refund an order") };

    box.writeHome("capabilities/big.json", JSON.stringify(many("big", 2100, "Refund an order for a walrus")));
    expect(await ids("walrus", { limit: 5000 })).toHaveLength(2100);
    box.writeHome("capabilities/big.json", JSON.stringify(many("big", 3, "Refund a narwhal")));
    expect(await ids("walrus")).toEqual([]);
    expect(await ids("narwhal")).toHaveLength(3);
    rmSync(join(box.home, "capabilities/big.json"));
    expect({ hits: await behest.search("refund an order"), index: index() }).toEqual(before);
  });
});

test("inspect names what gives a capability's inputs and what takes its output", async () => {
  const other = {
    namespace: "other",
    capabilities: { "order.cancel": tool("Cancel", { inputs: { id: { type: "string" } } }) },
  };
  const { behest } = await withCatalog([SHOP, other]);
  const relatedTo = async (id) => (await behest.inspect(id)).related;
  expect(await relatedTo("shop.order.refund")).toEqual({ producers: ["shop.order.list"], consumers: [] });
  expect((await relatedTo("shop.order.list")).consumers.sort()).toEqual([
    "shop.customer.delete",
    "shop.order.refund",
    "shop.parcel.ship",
  ]);
  expect((await relatedTo("other.order.cancel")).producers).toEqual([]);
});

test("a change of one field finds the operation that edits the record, unless one has that very name", async () => {
  const closed = { inputs: { closed: { type: "boolean" } } };
  const capabilities = {
    createTicket: tool("Create a ticket", closed),
    listTickets: tool("List open or closed tickets", closed),
    updateTicket: tool("Update a ticket", { inputs: { state: { type: "string" } } }),
    assignTicket: tool("Assign a ticket"),
  };
  const { ids } = await withCatalog([{ namespace: "desk", capabilities }]);
  expect((await ids("close a ticket"))[0]).toBe("desk.updateTicket");
  expect((await ids("assign a ticket"))[0]).toBe("desk.assignTicket");
});
