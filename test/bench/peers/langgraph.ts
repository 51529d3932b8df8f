import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { entrypoint, task } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { openLog, perform } from "../executor/floor.ts";
import { CONCURRENCY } from "../executor/workloads.ts";

// It warns of its own listeners on a wide fan.
setMaxListeners(0);

/** The functional API, which is much faster than a graph with a node for each step. */
export function prepare(steps, folder) {
  const run = task("step", perform);
  const flow = entrypoint({ name: "bench", checkpointer: new SqliteSaver(openLog(folder)) }, async () => {
    const done = new Map();
    for (const step of steps) {
      done.set(
        step.id,
        Promise.all(step.needs.map((need) => done.get(need))).then(() => run(step)),
      );
    }
    return (await Promise.all(done.values())).length;
  });
  return () => flow.invoke({}, { configurable: { thread_id: randomUUID() }, maxConcurrency: CONCURRENCY });
}
