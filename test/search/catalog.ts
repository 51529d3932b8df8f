import { readdirSync } from "node:fs";
import { parse } from "node:path";
import { sandbox } from "../support/sandbox.ts";

const BUNDLED = readdirSync(new URL("../../capabilities", import.meta.url)).map((file) => parse(file).name);
const text = { type: "string" };

export const tool = (description, more = {}) => ({ description, effect: "read", exec: { argv: ["true"] }, ...more });

export const many = (namespace, count, description) => ({
  namespace,
  capabilities: Object.fromEntries(Array.from({ length: count }, (_, at) => [`t${at}`, tool(description)])),
});

export const SHOP = {
  namespace: "shop",
  capabilities: {
    "order.list": tool("What was sold, newest first", {
      output: {
        type: "array",
        items: { type: "object", properties: { id: text, customer: { type: "object", properties: { id: text } } } },
      },
    }),
    "order.refund": tool("Refund an order", { inputs: { id: text }, examples: ["give the money back for {id}"] }),
    "customer.delete": tool("Delete a customer", { inputs: { customerId: text } }),
    "customer.count": tool("Count the customers"),
    "parcel.ship": tool("Ship a parcel", {
      inputs: { order_id: text, postcode: text, by: { ...text, description: "Which courier takes it" } },
    }),
    "invoice.print": tool("Print an invoice"),
    scanBarcodeImage: tool("Recognise a product"),
    tianqi: tool("查询城市的天气预报"),
    menu: tool("What the café serves"),
    which: tool("The nearest branch"),
  },
};

/** A home with these manifests, in which the bundled capabilities are switched off unless the settings say otherwise. */
export async function withCatalog(manifests, config = {}) {
  const box = sandbox();
  box.writeHome("config.yaml", { disabled: [...BUNDLED, "workflow"].map((name) => `${name}.*`), ...config });
  for (const manifest of manifests) box.writeHome(`capabilities/${manifest.namespace}.json`, JSON.stringify(manifest));
  const notices = [];
  const behest = await box.open({ onNotice: (notice) => notices.push(notice) });
  const ids = async (words, options) => (await behest.search(words, options)).map(({ id }) => id);
  return { box, behest, notices, ids };
}
