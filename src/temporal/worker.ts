import { createRequire } from "node:module";
import { hostname } from "node:os";
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { messageOf } from "../core/errors.ts";
import { packageFile } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import { ActivityWorker, HEARTBEAT_MS, type WorkerContext } from "./activities.ts";
import { Cluster } from "./cluster.ts";
import { asideQueue, callQueue, type WorkerInfo, type WorkerOptions } from "./contract.ts";

/** How long the calls in flight may go on once the worker is told to stop. */
const SHUTDOWN_GRACE = "30s";
const QUESTION_SLOTS = 16;

export type WorkerSetup = WorkerOptions & Pick<WorkerInfo, "labels" | "concurrency"> & Pick<WorkerContext, "admit">;

let logger: DefaultLogger | undefined;

/** A process has one runtime. Signals are left to whoever started the worker. */
function installRuntime(home: Home): DefaultLogger {
  if (logger) return logger;
  logger = new DefaultLogger("WARN", ({ message, meta }) => {
    // Only the job's own task queue has workflows.
    if (message.startsWith("No workflows registered")) return;
    home.notify(meta?.error ? `${message}: ${messageOf(meta.error)}` : message);
  });
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: "ERROR" }, forward: {} } },
  });
  return logger;
}

/** The workflow must use the worker's own copy of Temporal's library, and a global install may hold two. */
function bundle(logger: DefaultLogger) {
  const worker = createRequire(import.meta.url).resolve("@temporalio/worker");
  const alias = { "@temporalio/workflow$": createRequire(worker).resolve("@temporalio/workflow") };
  return bundleWorkflowCode({
    workflowsPath: packageFile("dist", "workflow.cjs"),
    logger,
    webpackConfigHook: (config) => ({
      ...config,
      resolve: { ...config.resolve, alias: { ...config.resolve?.alias, ...alias } },
    }),
  });
}

/** Runs workflows and their steps until the signal is aborted. */
export async function runWorker(home: Home, shift: WorkerSetup): Promise<WorkerInfo> {
  const { labels, concurrency, signal, admit, cwd } = shift;
  const cluster = new Cluster(home);
  const { namespace, queue, store, dataConverter, options } = cluster;
  const name = `${process.pid}@${hostname()}`;
  const logger = installRuntime(home);
  const connection = await cluster.reach(() => NativeConnection.connect(options));
  const activities = new ActivityWorker({ home, store, name, cwd, admit });
  const { call, consult, ping } = activities;
  const common = {
    connection,
    namespace,
    dataConverter,
    identity: name,
    shutdownGraceTime: SHUTDOWN_GRACE,
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
  } as const;
  try {
    const workflows = { workflowBundle: await bundle(logger), stickyQueueScheduleToStartTimeout: "3s" } as const;
    const wanted = [undefined, ...labels].flatMap((label) => [
      {
        ...(label === undefined && workflows),
        taskQueue: callQueue(queue, label),
        activities: { call },
        maxConcurrentActivityTaskExecutions: concurrency,
      },
      {
        taskQueue: asideQueue(queue, label),
        activities: { consult, ping },
        maxConcurrentActivityTaskExecutions: QUESTION_SLOTS,
        maxConcurrentActivityTaskPolls: 2,
      },
    ]);
    const workers = await cluster.reach(() => Promise.all(wanted.map((own) => Worker.create({ ...common, ...own }))));
    const stop = () => {
      for (const worker of workers) if (worker.getState() === "RUNNING") worker.shutdown();
    };
    const runs = workers.map((worker) => worker.run().finally(stop));
    const ended = Promise.allSettled(runs);
    const info = { name, address: options.address, namespace, task_queue: queue, labels, concurrency };
    if (signal?.aborted) stop();
    else shift.onReady?.(info);
    signal?.addEventListener("abort", stop);
    await ended;
    await cluster.reach(() => Promise.all(runs));
    return info;
  } finally {
    await activities.close();
    await connection.close();
  }
}
