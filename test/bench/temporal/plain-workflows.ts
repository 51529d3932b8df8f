import { proxyActivities } from "@temporalio/workflow";

const { count } = proxyActivities({ startToCloseTimeout: "30m", heartbeatTimeout: "30s" });

export async function chain(steps) {
  let output = 0;
  for (let step = 0; step < steps; step++) output = await count(`after ${output}`);
  return output;
}

export async function fan(items, concurrency) {
  const outputs = [];
  let next = 0;
  async function lane() {
    for (let index = next++; index < items.length; index = next++) outputs[index] = await count(items[index]);
  }
  await Promise.all(Array.from({ length: concurrency }, lane));
  return outputs;
}
