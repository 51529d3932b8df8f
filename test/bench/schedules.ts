// What many schedules and waiting jobs cost a command, and a server that has nothing to do.

import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { markUnattended } from "../../src/store/notifications.ts";
import { built, CLI, inScratch, interleaved, report } from "./measure.ts";

const MANY = 1000;
const ROUNDS = 15;
const IDLE_SECONDS = 20;
const YEARLY = "0 0 1 1 *";
const COUNT = { steps: [{ id: "count", use: "text.count", with: { text: "one line" } }] };

const FILLINGS = {
  empty: async () => {},
  async schedules(behest, planId) {
    for (let index = 0; index < MANY; index++) await behest.schedules.add(`n${index}`, planId, { cron: YEARLY });
  },
  async "waiting jobs"(behest) {
    const { plan } = await behest.plan({ steps: [{ id: "go", approve: "Go on?" }] });
    for (let index = 0; index < MANY; index++) {
      const { job } = await behest.execute(plan.id);
      markUnattended(behest.context.home.db, job.id);
    }
    await behest.schedules.runDue();
  },
};

/** Every home has enough jobs to fill a list. */
async function makeHome(folder, name, fill) {
  const home = join(folder, name);
  const behest = await built().open({ home, cwd: folder });
  const { plan } = await behest.plan(COUNT);
  for (let index = 0; index < 20; index++) await behest.execute(plan.id);
  await fill(behest, plan.id);
  await behest.close();
  return { name, env: { BEHEST_HOME: home }, planId: plan.id };
}

async function commands(homes) {
  const lines = {
    search: () => ["search", "count lines"],
    execute: ({ planId }) => ["execute", planId],
    "jobs list": () => ["jobs", "list"],
    "schedules run-due": () => ["schedules", "run-due"],
  };
  const rows = [];
  for (const [command, argsFor] of Object.entries(lines)) {
    const works = homes.map((home) => [
      home.name,
      () => execa(process.execPath, [CLI, ...argsFor(home)], { env: home.env }),
    ]);
    const { empty, ...others } = await interleaved(Object.fromEntries(works), ROUNDS);
    const ratios = Object.entries(others).map(([name, time]) => [`× with 1,000 ${name}`, time / empty]);
    rows.push({ command, "empty home": empty, ...Object.fromEntries(ratios) });
  }
  return rows;
}

/** The processor time of all a process's threads. */
function cpuMilliseconds(pid) {
  const ofThread = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread), 0) / 1e6;
}

async function idle(homes) {
  const script = (code) => execa(process.execPath, ["-e", `${code}; console.log("ready")`], { reject: false });
  const serve = ({ env }) => execa(process.execPath, [CLI, "serve", "--port", "0"], { env, reject: false });
  const processes = [
    ["Node, waking once a second", script("setInterval(() => {}, 1000)")],
    [
      "croner alone, 1,000 jobs",
      script(`for (let n = 0; n < ${MANY}; n++) new (require("croner").Cron)("${YEARLY}", () => {})`),
    ],
    ...homes.map((home) => [`serve, ${home.name === "empty" ? "" : "1,000 "}${home.name}`, serve(home)]),
  ];
  try {
    await Promise.all(processes.map(([, child]) => once(child.stdout, "data")));
    // V8 tidies its heap some seconds after a start.
    await sleep(10_000);
    const before = processes.map(([, { pid }]) => cpuMilliseconds(pid));
    await sleep(IDLE_SECONDS * 1000);
    return processes.map(([name, { pid }], index) => ({
      idle: name,
      "% of a core": (cpuMilliseconds(pid) - before[index]) / (IDLE_SECONDS * 10),
    }));
  } finally {
    for (const [, child] of processes) child.kill();
    await Promise.all(processes.map(([, child]) => child));
  }
}

export async function run() {
  await inScratch(async (folder) => {
    const homes = [];
    for (const [name, fill] of Object.entries(FILLINGS)) homes.push(await makeHome(folder, name, fill));
    report(await commands(homes));
    if (existsSync("/proc/self/schedstat")) report(await idle(homes));
  });
}
