import { join } from "node:path";
import { NativeConnection, Worker } from "@temporalio/worker";

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  taskQueue: "plain",
  workflowsPath: join(import.meta.dirname, "plain-workflows.ts"),
  activities: { count: async (text) => text.split("\n").length },
  maxConcurrentActivityTaskExecutions: Number(process.argv[2]),
});
await worker.run();
