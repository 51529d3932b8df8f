import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { findProgram } from "../../../src/platform/programs.ts";
import { devServer, end, spawnWorker } from "../../temporal/cluster.ts";
import { built, inScratch, interleaved, report } from "../measure.ts";

const SLOTS = 8;
const WAITS = { steps: 96, seconds: 2 };
const CHAIN = 100;
const FAN = { items: Array(500).fill("line"), concurrency: 50 };

const sleep = { description: "Wait", effect: "read", exec: { argv: ["sleep", `${WAITS.seconds}`] } };

/** A client and its workers, on a task queue of their own. */
async function withTeam(server, work) {
  return inScratch(async (home) => {
    mkdirSync(join(home, "capabilities"));
    writeFileSync(
      join(home, "capabilities/bench.json"),
      JSON.stringify({ namespace: "bench", capabilities: { sleep } }),
    );
    writeFileSync(join(home, "config.yaml"), `temporal: { task_queue: q${randomUUID()} }`);
    const env = { ...server.env, PATH: process.env.PATH, HOME: home, BEHEST_HOME: home };
    const behest = await built().open({ env, cwd: home });
    const workers = [];
    try {
      return await work({
        async addWorkers(count, slots) {
          for (let added = 0; added < count; added++) workers.push(spawnWorker(env, "--concurrency", `${slots}`));
          await Promise.all(workers.map(({ ready }) => ready));
        },
        async job(steps, concurrency) {
          const { plan } = await behest.plan({ steps });
          return async () => {
            const { job } = await behest.execute(plan.id, { engine: "temporal", concurrency });
            if (job.error) throw new Error(job.error.message);
          };
        },
      });
    } finally {
      await Promise.all(workers.map(({ child }) => end(child)));
      await behest.close();
    }
  });
}

async function scaling({ addWorkers, job }) {
  const waits = (count) => job([{ id: "wait", use: "bench.sleep", for_each: Array(count).fill(0) }], 8 * SLOTS);
  async function time(workers) {
    await (await waits(workers * SLOTS))();
    const work = await waits(WAITS.steps);
    const began = performance.now();
    await work();
    return performance.now() - began;
  }
  await addWorkers(1, SLOTS);
  const one = await time(1);
  await addWorkers(3, SLOTS);
  const four = await time(4);
  const shape = `${WAITS.steps} waits of ${WAITS.seconds} s, ${SLOTS} slots a worker, one run`;
  report([{ shape, "one worker": one, "four workers": four, "times as fast": one / four }]);
}

async function overhead(server, { addWorkers, job }) {
  const { Client, Connection } = await import("@temporalio/client");
  const connection = await Connection.connect({ address: server.env.TEMPORAL_ADDRESS });
  const client = new Client({ connection });
  const script = join(import.meta.dirname, "plain-worker.ts");
  const worker = execa(process.execPath, ["--import", "tsx", script, `${FAN.concurrency}`], {
    env: server.env,
    reject: false,
  });
  const plain =
    (name, ...args) =>
    () =>
      client.workflow.execute(name, { taskQueue: "plain", workflowId: randomUUID(), args });
  const count = (id, text, more) => ({ id, use: "text.count", with: { text }, ...more });
  const links = Array.from({ length: CHAIN }, (_, at) =>
    count(`s${at}`, at ? `after \${{ steps.s${at - 1}.output }}` : "first"),
  );
  const shapes = {
    [`chain of ${CHAIN}`]: [await job(links, 1), plain("chain", CHAIN)],
    [`fan of ${FAN.items.length}, ${FAN.concurrency} at once`]: [
      await job([count("each", "${{ item }}", { for_each: FAN.items })], FAN.concurrency),
      plain("fan", FAN.items, FAN.concurrency),
    ],
  };
  try {
    await addWorkers(1, FAN.concurrency);
    const rows = [];
    for (const [shape, [ours, theirs]] of Object.entries(shapes)) {
      const { behest, bare } = await interleaved({ behest: ours, bare: theirs }, 5);
      rows.push({ shape, behest, "plain workflow": bare, ratio: behest / bare });
    }
    report(rows);
  } finally {
    await end(worker);
    await connection.close();
  }
}

export async function run() {
  if (!findProgram("temporal", process.env)) return console.log("Skipped, as `temporal` is not on PATH.");
  const server = await devServer({ durable: true });
  try {
    await withTeam(server, (team) => overhead(server, team));
    await withTeam(server, scaling);
  } finally {
    await server.stop();
  }
}
