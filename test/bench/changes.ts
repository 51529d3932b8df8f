// What a preview and undo's copies add to the cost of changing files.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { built, CLI, inScratch, report } from "./measure.ts";

/** `BENCH_FILES=10,1000` gives a quicker run. */
const SIZES = (process.env.BENCH_FILES ?? "10,10000").split(",").map(Number);
const roundsFor = (files) => (files < 1000 ? 11 : 3);
const TEXT = Array.from({ length: 40 }, (_, line) => `This is line ${line} of a small text file.\n`).join("");

const forEachFile = (use, args) => ({
  steps: [
    { id: "found", use: "fs.find", with: { path: "files" } },
    { id: "change", use, for_each: "${{ steps.found.output }}", with: { path: "${{ item.path }}", ...args } },
  ],
});

const PLANS = {
  delete: forEachFile("fs.delete"),
  replace: forEachFile("text.replace", { pattern: "line 20", replacement: "row 20" }),
};

/** Each surface starts a stored plan and approves a job, and gives the job. */
async function surfacesFor(cwd, home) {
  const env = { PATH: process.env.PATH, HOME: home, BEHEST_HOME: home };
  const behest = await built().open({ cwd, env });
  async function command(...args) {
    const running = promisify(execFile)(process.execPath, [CLI, ...args], { cwd, env, maxBuffer: 2 ** 30 });
    // A command that leaves its job waiting exits 77.
    return JSON.parse((await running.catch((error) => error)).stdout).data.job;
  }
  const library = {
    run: async (plan) => (await behest.execute(plan, { yes: true })).job,
    preview: async (plan) => (await behest.execute(plan, { preview: true })).job,
    approve: async (job) => (await behest.jobs.approve(job, { yes: true })).job,
  };
  const cli = {
    run: (plan) => command("execute", plan, "--yes"),
    preview: (plan) => command("execute", plan, "--preview"),
    approve: (job) => command("jobs", "approve", job, "--yes"),
  };
  return { behest, library, CLI: cli };
}

async function makeFiles(cwd, count) {
  rmSync(join(cwd, "files"), { recursive: true, force: true });
  mkdirSync(join(cwd, "files"));
  for (let index = 0; index < count; index++) writeFileSync(join(cwd, "files", `${index}.txt`), TEXT);
  // A preview takes more care over a file that was written this instant, which people's files seldom were.
  await sleep(60);
}

async function measure(folder, { work, files, surface }) {
  const cwd = join(folder, "work");
  mkdirSync(cwd);
  mkdirSync(join(folder, "no-undo"));
  writeFileSync(join(folder, "no-undo/config.yaml"), "undo: { keep: false }\n");
  const [usual, noUndo] = [
    await surfacesFor(cwd, join(folder, "usual")),
    await surfacesFor(cwd, join(folder, "no-undo")),
  ];
  const planOf = async ({ behest }) => (await behest.plan(PLANS[work])).plan.id;
  const [plan, noUndoPlan] = [await planOf(usual), await planOf(noUndo)];
  const ways = {
    "no undo data": () => noUndo[surface].run(noUndoPlan),
    "plain run": () => usual[surface].run(plan),
    async "preview, approve"() {
      const { id, pending } = await usual[surface].preview(plan);
      assert.equal(pending.length, files);
      return usual[surface].approve(id);
    },
  };

  // The three take turns, after a small run to warm up.
  const rounds = roundsFor(files);
  const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  await makeFiles(cwd, 10);
  await ways["plain run"]();
  for (let round = 0; round < rounds; round++) {
    for (const [name, way] of Object.entries(ways)) {
      await makeFiles(cwd, files);
      const began = performance.now();
      const { status } = await way();
      times[name].push(performance.now() - began);
      assert.equal(status, "succeeded");
    }
  }
  await Promise.all([usual.behest.close(), noUndo.behest.close()]);
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, all.sort((a, b) => a - b)[rounds >> 1]]));
}

export async function run() {
  const rows = [];
  for (const surface of ["library", "CLI"]) {
    for (const work of Object.keys(PLANS)) {
      for (const files of SIZES) {
        const times = await inScratch((folder) => measure(folder, { work, files, surface }));
        const ratios = {
          "cost of undo data": times["plain run"] / times["no undo data"],
          "cost of a preview": times["preview, approve"] / times["plain run"],
        };
        rows.push({ surface, work, files: files.toLocaleString("en"), ...times, ...ratios });
      }
    }
  }
  report(rows);
}
