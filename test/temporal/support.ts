import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { findProgram } from "../../src/platform/programs.ts";
import { lab } from "../support/lab.ts";
import { devServer, end, spawnWorker } from "./cluster.ts";

const isInstalled = findProgram("temporal", process.env) !== undefined;

/** A suite with a dev server of its own, which `define` gets as a function. */
export function onTemporal(title, options, define) {
  if (!isInstalled) process.stderr.write(`Skipped, as \`temporal\` is not on PATH: ${title}\n`);
  describe.skipIf(!isInstalled)(title, { timeout: 120_000 }, () => {
    let server: Awaited<ReturnType<typeof devServer>>;
    beforeAll(async () => {
      server = await devServer(options);
    });
    afterAll(() => server.stop());
    define(() => server);
  });
}

/** A client on a task queue of its own. Each of its workers has another home, and runs steps in the client's folder. */
export function team(server, { capabilities, temporal, variables } = {}) {
  const shared = { task_queue: randomUUID(), ...temporal };
  function member(own = {}) {
    const box = lab({ ...capabilities, ...own.capabilities }, { ...server.env, ...variables, ...own.variables });
    box.writeHome("config.yaml", { temporal: shared, ...own.config });
    return box;
  }
  const box = member();
  const notices = [];
  return {
    ...box,
    notices,
    open: () => box.open({ onNotice: (notice) => notices.push(notice) }),
    async worker({ args = [], ...own } = {}) {
      const { child, ready } = spawnWorker(member(own).env, ...args);
      onTestFinished(() => end(child));
      await ready;
      return { end: (signal) => end(child, signal) };
    },
  };
}

export const ON_TEMPORAL = { engine: "temporal", yes: true };

export async function runsOf(server, job) {
  const query = `WorkflowId STARTS_WITH "behest-${job.id}"`;
  return JSON.parse((await server.temporal("workflow", "list", "--query", query, "-o", "json")).stdout);
}

/** The histories of a job's workflows, with every payload decoded. */
export async function historyOf(server, job) {
  const runs = await runsOf(server, job);
  const shown = await Promise.all(
    runs.map(({ execution }) =>
      server.temporal("workflow", "show", "-w", execution.workflowId, "-r", execution.runId, "-o", "json"),
    ),
  );
  const json = shown.map(({ stdout }) => stdout).join("\n");
  const payloads = [...json.matchAll(/"data":\s*"([^"]*)"/g)].map(([, data]) => Buffer.from(data, "base64").toString());
  return [json, ...payloads].join("\n");
}
