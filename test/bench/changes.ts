// What a preview and undo's copies add to the cost of changing files.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { join as shellWords } from "shlex";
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

async function timed(work) {
  const began = performance.now();
  assert.equal((await work()).status, "succeeded");
  return performance.now() - began;
}

/** Times a command at a pseudo-terminal, and chooses Run if it shows a menu. The terminal's own start is left out. */
async function timedAtTerminal({ cwd, env }, args) {
  const command = `stty cols 100 rows 40; echo began; ${shellWords([process.execPath, CLI, ...args])}; echo ended $?`;
  const terminal = spawn("script", ["--quiet", "--flush", "--command", command, "/dev/null"], { cwd, env });
  const seenAt = new Map();
  terminal.stdout.setEncoding("utf8").on("data", (text) => {
    for (const mark of ["began", "Cancel", "ended 0"]) {
      if (seenAt.has(mark) || !text.includes(mark)) continue;
      seenAt.set(mark, performance.now());
      if (mark === "Cancel") terminal.stdin.write("y\r");
    }
  });
  await once(terminal, "close");
  assert.ok(seenAt.has("ended 0"));
  assert.equal(seenAt.has("Cancel"), !args.includes("--yes"));
  return seenAt.get("ended 0") - seenAt.get("began");
}

/** Each surface runs a stored plan, plainly or by way of a preview, and gives the time that this took. */
async function surfacesFor(cwd, home) {
  const env = { PATH: process.env.PATH, HOME: home, BEHEST_HOME: home, TERM: "xterm" };
  const behest = await built().open({ cwd, env });
  async function command(...args) {
    const running = promisify(execFile)(process.execPath, [CLI, ...args], { cwd, env, maxBuffer: 2 ** 30 });
    // A command that leaves its job waiting exits 77.
    return JSON.parse((await running.catch((error) => error)).stdout).data.job;
  }
  const library = {
    run: (plan) => timed(async () => (await behest.execute(plan, { yes: true })).job),
    review: (plan) =>
      timed(async () => {
        const { job } = await behest.execute(plan, { preview: true });
        return (await behest.jobs.approve(job.id, { yes: true })).job;
      }),
  };
  const terminal = {
    run: (plan) => timedAtTerminal({ cwd, env }, ["execute", plan, "--yes"]),
    review: (plan) => timedAtTerminal({ cwd, env }, ["execute", plan]),
  };
  const script = {
    run: (plan) => timed(() => command("execute", plan, "--yes")),
    review: (plan) =>
      timed(async () => command("jobs", "approve", (await command("execute", plan, "--preview")).id, "--yes")),
  };
  return { behest, library, terminal, "two commands": script };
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
    "preview, approve": () => usual[surface].review(plan),
  };

  // The three take turns, after a small run each to warm up.
  const rounds = roundsFor(files);
  const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  for (const way of Object.values(ways)) {
    await makeFiles(cwd, 10);
    await way();
  }
  for (let round = 0; round < rounds; round++) {
    for (const [name, way] of Object.entries(ways)) {
      await makeFiles(cwd, files);
      times[name].push(await way());
    }
  }
  await Promise.all([usual.behest.close(), noUndo.behest.close()]);
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, all.sort((a, b) => a - b)[rounds >> 1]]));
}

export async function run() {
  const rows = [];
  for (const surface of ["library", "terminal", "two commands"]) {
    for (const work of Object.keys(PLANS)) {
      // What a second command adds is its start, which does not grow with the files.
      for (const files of surface === "two commands" ? SIZES.slice(0, 1) : SIZES) {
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
