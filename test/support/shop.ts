const node = (script, ...args) => [process.execPath, "-e", script, "--", ...args];

/** A manifest whose commands are real processes. `order.refund` leaves a line in refunds.log. */
export const shop = {
  namespace: "shop",
  description: "The shop's tools",
  capabilities: {
    "order.list": {
      description: "List orders, newest first",
      effect: "read",
      examples: ["show the last {limit} orders", "list {status} orders"],
      inputs: {
        status: { type: "string", enum: ["open", "paid"], optional: true },
        limit: { type: "integer", default: 20 },
      },
      output: {
        type: "array",
        items: { type: "object", properties: { id: { type: "string" }, total: { type: "number" } } },
      },
      exec: {
        argv: node(
          'console.log(JSON.stringify({ orders: [{ id: "a", total: 50 }, { id: "b", total: 150 }].slice(0, process.argv[1]) }))',
          "${{ inputs.limit }}",
          { flag: "--status", value: "${{ inputs.status }}" },
        ),
        parse: "json",
      },
      select: "${{ result.orders }}",
    },
    "order.refund": {
      description: "Refund an order",
      effect: "write",
      inputs: { id: { type: "string" } },
      exec: { argv: node('fs.appendFileSync("refunds.log", process.argv[1] + "\\n")', "${{ inputs.id }}") },
    },
    echo: {
      description: "Give the arguments back",
      effect: "read",
      inputs: {
        text: { type: "string" },
        dry_run: { type: "boolean", optional: true },
        colour: { type: "boolean", default: true },
        sizes: { type: "array", items: { type: "integer" }, optional: true },
        tags: { type: "array", items: { type: "string" }, optional: true },
        format: { type: "string", optional: true },
      },
      exec: { argv: ["true"] },
      select: "${{ inputs }}",
    },
  },
};

export const refundLarge = {
  description: "Refund large orders",
  inputs: { above: { type: "number", default: 100 } },
  steps: [
    { id: "orders", use: "shop.order.list", with: { status: "open" } },
    { id: "large", value: "${{ steps.orders.output.filter(o => o.total > inputs.above) }}" },
    { id: "refunds", use: "shop.order.refund", for_each: "${{ steps.large.output }}", with: { id: "${{ item.id }}" } },
  ],
  output: "${{ steps.large.output }}",
};
