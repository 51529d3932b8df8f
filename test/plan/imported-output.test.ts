import { expect, test } from "vitest";
import { shop } from "../planner/shop.ts";
import { loopback } from "../support/sandbox.ts";

const reading = (field) => ({
  steps: [
    { id: "pets", use: "api.pets" },
    { id: "read", value: `\${{ steps.pets.output.map(pet => pet.owner.${field}) }}` },
  ],
});

async function withApi(...replies) {
  const box = await shop(...replies);
  const { url } = await loopback(() => [{ owner: { name: "Ann", phone: "12" } }]);
  const object = (properties) => ({ type: "object", properties });
  const schema = { type: "array", items: object({ owner: object({ name: { type: "string" } }) }) };
  const get = {
    operationId: "pets",
    responses: { 200: { description: "", content: { "application/json": { schema } } } },
  };
  const spec = {
    openapi: "3.0.0",
    info: { title: "Pets", version: "1" },
    servers: [{ url }],
    paths: { "/pets": { get } },
  };
  await box.behest.sources.add({ name: "api", kind: "openapi", location: box.write("api.yaml", spec) });
  return box;
}

test("a plan file may read a field that an imported schema lacks, with a doubt", async () => {
  const { behest } = await withApi();
  const { plan } = await behest.plan(reading("phone"));
  expect(plan.doubts).toMatchObject([{ message: expect.stringContaining("has no field `phone`") }]);
  expect((await behest.execute(plan.id)).job.output).toEqual(["12"]);
  expect((await behest.plan(reading("name"))).plan.doubts).toBeUndefined();
  await expect(behest.plan(reading("name.first"))).rejects.toMatchObject({ code: 82 });
});

test("a model's draft goes back once, and then stands", async () => {
  const { behest, model } = await withApi(reading("nmae"));
  expect((await behest.ask("the owners of the pets")).plan.doubts).toHaveLength(1);
  expect(model.prompt()).toContain("did you mean `name`");
});
