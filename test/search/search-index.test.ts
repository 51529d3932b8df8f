import { expect, test } from "vitest";
import { echoes, projects } from "../support/project.ts";
import { loopback } from "../support/sandbox.ts";

test("a project's capabilities are found by words, typos and meaning, and only in that project", async () => {
  const { url } = await loopback(({ body }) => ({
    data: JSON.parse(body).input.map((text, index) => ({
      index,
      embedding: [0.1, /zebra|striped/.test(text) ? 3 : 0],
    })),
  }));
  const box = projects();
  const zoo = await box.project("zoo", { "capabilities/shop.yaml": echoes("zebras") });
  const farm = await box.project("farm", { "capabilities/shop.yaml": echoes("cows") });
  const first = async (behest, words, options) => (await behest.search(words, options))[0]?.id;

  for (const words of ["zebras", "zerbas", "shop.hello"]) expect(await first(zoo, words)).toBe("shop.hello");
  expect(await first(zoo, "greet", { namespace: "shop" })).toBe("shop.hello");
  expect(await first(zoo, "fs.read")).toBe("fs.read");
  expect(await first(farm, "zerbas")).not.toBe("shop.hello");

  box.writeHome("config.yaml", { model: { embeddings: { base_url: url, name: "small" } } });
  expect(await first(zoo, "striped")).toBe("shop.hello");
  expect(await first(zoo.as({ cwd: farm.context.cwd }), "striped")).not.toBe("shop.hello");
});
