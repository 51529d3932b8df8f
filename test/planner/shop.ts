import { scriptedModel } from "../support/model.ts";
import { sandbox } from "../support/sandbox.ts";

const echo = { exec: { argv: ["true"] }, select: "${{ inputs }}" };
const TEXT = { type: "string" };
const optional = (schema) => ({ ...schema, optional: true });

export const SHOP = {
  namespace: "shop",
  description: "The shop's tools",
  capabilities: {
    orders: {
      description: "List orders",
      effect: "read",
      inputs: {
        customer: optional(TEXT),
        country: optional(TEXT),
        since: optional(TEXT),
        status: optional({ type: "string", enum: ["open", "paid"] }),
        tags: optional({ type: "array", items: TEXT }),
        where: optional({ type: "object" }),
        days: optional({ type: "integer" }),
        limit: { type: "integer", default: 20 },
      },
      output: { type: "array", items: { type: "object", properties: { id: TEXT, total: { type: "number" } } } },
      exec: { argv: ["echo", '[{"id":"a","total":50},{"id":"b","total":150},{"id":"c","total":250}]'], parse: "json" },
    },
    refund: { description: "Refund an order", effect: "write", inputs: { id: TEXT }, ...echo },
    wipe: { description: "Wipe all orders", effect: "destructive", ...echo },
    stock: {
      description: "Stock levels",
      effect: "read",
      exec: { argv: ["echo", '{"depot":"Harbour","keepers":{"ann@shop.test":3}}'], parse: "json" },
    },
  },
};

export const orders = (args = {}, ...more) => ({ steps: [{ id: "orders", use: "shop.orders", with: args }, ...more] });

/** A home with the shop's tools and a scripted model. */
export async function shop(...replies) {
  const model = await scriptedModel(...replies);
  const box = sandbox(model.env);
  box.writeHome("capabilities/shop.yaml", SHOP);
  return { ...box, model, behest: await box.open() };
}
