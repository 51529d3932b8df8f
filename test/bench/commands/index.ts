import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { execaNode } from "execa";
import { built, CLI, inScratch, interleaved, median, report } from "../measure.ts";
import { addEcho } from "./homes.ts";
import { KNOWN_REQUEST, OPERATIONS, PLAN } from "./operations.ts";

/** One home grows through these. */
const SIZES = [
  { name: "fresh", plugins: 0, jobs: 0 },
  { name: "5,000", plugins: 1_000, jobs: 100_000 },
  { name: "50,000", plugins: 10_000, jobs: 100_000 },
];
const ROUNDS = 15;
const BARE = "a bare node";

const node = (args, env, cwd) => promisify(execFile)(process.execPath, args, { env, cwd });

/** An OpenAI-compatible endpoint that drafts the same plan at once. */
async function instantModel() {
  const message = { role: "assistant", content: JSON.stringify(PLAN) };
  const reply = JSON.stringify({ choices: [{ message, finish_reason: "stop" }] });
  const server = createServer((request, response) =>
    request.resume().on("end", () => response.writeHead(200, { "content-type": "application/json" }).end(reply)),
  );
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`, OPENAI_MODEL: "instant" };
}

/** The library stays open only for `work`, or the commands would be spared the cost of being the last to close it. */
async function withLibrary({ cwd, env, modelEnv }, work) {
  const opened = [await built().open({ cwd, env }), await built().open({ cwd, env: modelEnv })];
  try {
    return await work(...opened);
  } finally {
    for (const behest of opened) await behest.close();
  }
}

/** A home with a wrapped `echo`, and a request whose plan has run. The environment is clean: some variables slow Node. */
async function setUp(cwd) {
  const home = join(cwd, "home");
  const env = { PATH: process.env.PATH, HOME: cwd, BEHEST_HOME: home };
  const setting = { cwd, home, env, modelEnv: { ...env, ...(await instantModel()) } };
  addEcho(home, "demo");
  const { job } = await withLibrary(setting, async (behest, withModel) =>
    behest.execute((await withModel.ask(KNOWN_REQUEST)).plan.id),
  );
  return { ...setting, ids: { plan: job.plan_id, job: job.id } };
}

/** Whole processes, taking turns with a bare Node so that both meet the same machine. */
function timeCommands({ cwd, home, env, modelEnv, ids }, size) {
  let added = 0;
  const commands = OPERATIONS.map(({ name, argv, planner }) => [
    name,
    async () => {
      const { stdout } = await node([CLI, ...argv(ids)], planner === "model" ? modelEnv : env, cwd);
      if (planner) assert.equal(JSON.parse(stdout).data.planner, planner);
    },
  ]);
  const addManifest = () => {
    const namespace = `added-${size.plugins}-${added++}`;
    addEcho(home, namespace);
    return node([CLI, "inspect", `${namespace}.say`], env, cwd);
  };
  const bare = () => node(["-e", "0"], env, cwd);
  return interleaved(
    { [BARE]: bare, ...Object.fromEntries(commands), "inspect, after adding a manifest": addManifest },
    ROUNDS,
  );
}

function timeCalls(behest, withModel, ids) {
  const calls = OPERATIONS.filter(({ call }) => call).map(({ name, call, planner }) => [
    name,
    () => call(planner === "model" ? withModel : behest, ids),
  ]);
  return interleaved(Object.fromEntries(calls), ROUNDS);
}

function timeFirstCommand({ cwd, env }) {
  let homes = 0;
  return median(() => node([CLI, "search", "files"], { ...env, BEHEST_HOME: join(cwd, `new-${homes++}`) }, cwd), 5);
}

/** A row for each operation, and a column for each size. */
const table = (bySize, cell, first) =>
  Object.keys(bySize[0]).map((name) => ({
    ...first(name),
    ...Object.fromEntries(SIZES.map((size, index) => [size.name, cell(bySize[index], name)])),
  }));

async function measure(folder) {
  const setting = await setUp(folder);
  const [commands, calls] = [[], []];
  for (const [index, size] of SIZES.entries()) {
    const growth = { home: setting.home, job: setting.ids.job, from: SIZES[index - 1] ?? size, to: size };
    await execaNode(join(import.meta.dirname, "grow.ts"), [JSON.stringify(growth)]);
    calls.push(await withLibrary(setting, (behest, withModel) => timeCalls(behest, withModel, setting.ids)));
    commands.push(await timeCommands(setting, size));
  }
  return { commands, calls, first: await timeFirstCommand(setting) };
}

export async function run() {
  const { commands, calls, first } = await inScratch(measure);
  const targetOf = (name) =>
    OPERATIONS.find((operation) => operation.name === name)
      ?.target?.toString()
      .concat("×");
  console.log("Whole commands, by the number of capabilities. The two larger homes hold 100,000 jobs.\n");
  report(
    table(
      commands,
      (times, name) => `${times[name].toFixed(0)} (${(times[name] / times[BARE]).toFixed(1)}×)`,
      (command) => ({ command, target: targetOf(command) }),
    ),
  );
  console.log("The same through the library, once it is open.\n");
  report(
    table(
      calls,
      (times, name) => times[name],
      (operation) => ({ operation }),
    ),
  );
  report([{ "the first command in a new home": first, target: 500 }]);
}
