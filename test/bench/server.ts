import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execaNode } from "execa";
import { built, CLI, inScratch, interleaved, median, report } from "./measure.ts";

const TOKEN = "a-token-for-the-benchmark";
const CLIENTS = 100;
const SECONDS = Number(process.env.BENCH_SECONDS ?? 60);
const JOBS = Number(process.env.BENCH_JOBS ?? 100_000);
const RUNS = 501;

const AREAS = "billing shipping support hiring payroll storage network catalog security calendar".split(" ");
const VERBS = "list show create update delete archive export import approve assign".split(" ");
const NOUNS = "order invoice customer ticket report contract device account message schedule".split(" ");
const KINDS = "draft shared recurring overdue external".split(" ");
const CALL = { id: "text.count", inputs: { text: "one line" } };

/** 5,000 capabilities. Each word is in a tenth of them or more, which is hard on an index. */
function writeCatalogue(home) {
  mkdirSync(join(home, "capabilities"), { recursive: true });
  for (const area of AREAS) {
    const entries = VERBS.flatMap((verb) =>
      NOUNS.flatMap((noun) =>
        KINDS.map((kind) => [
          `${kind}_${noun}.${verb}`,
          {
            description: `${verb} the ${kind} ${noun} records of ${area}`,
            effect: "read",
            inputs: { id: { type: "string" } },
            exec: { argv: ["true"] },
          },
        ]),
      ),
    );
    const manifest = { namespace: area, capabilities: Object.fromEntries(entries) };
    writeFileSync(join(home, "capabilities", `${area}.json`), JSON.stringify(manifest));
  }
}

let asked = 0;
function nextQuery() {
  asked++;
  return `${VERBS[asked % 10]} ${KINDS[(asked >> 1) % 5]} ${NOUNS[(asked >> 3) % 10]} in ${AREAS[(asked >> 5) % 10]}`;
}

const agent = new Agent({ keepAlive: true });

async function http(url, body) {
  const options = { agent, method: body ? "POST" : "GET", headers: { authorization: `Bearer ${TOKEN}` } };
  const [response] = await once(request(url, options).end(body && JSON.stringify(body)), "response");
  const answer = JSON.parse(await text(response));
  if (!answer.ok) throw new Error(answer.error.message);
  return answer;
}

async function overMcp(transport, mode) {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  const call = async (name, args) => {
    const { isError, content } = await client.callTool({ name, arguments: args });
    if (isError) throw new Error(content[0].text);
  };
  return {
    search: () => call("search", { query: nextQuery() }),
    call: () => call("run", CALL),
    close: () => client.close(),
  };
}

/** A whole round trip, the client's own work included. */
async function latency(behest, url, env) {
  const remote = () =>
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${TOKEN}` } },
    });
  const surfaces = {
    library: () => ({ search: () => behest.search(nextQuery()), call: () => behest.run(CALL.id, CALL.inputs) }),
    HTTP: () => ({
      search: () => http(`${url}/api/search?q=${encodeURIComponent(nextQuery())}`),
      call: () => http(`${url}/api/run`, CALL),
    }),
    "MCP, stdio": () =>
      overMcp(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", "serve"], env }), "legacy"),
    "MCP, HTTP, 2025": () => overMcp(remote(), "legacy"),
    "MCP, HTTP, 2026": () => overMcp(remote(), "auto"),
  };
  const clients = await Promise.all(Object.entries(surfaces).map(async ([name, connect]) => [name, await connect()]));
  // They take turns, so that a busy moment or a growing log weighs on all alike.
  const timesOf = (work) =>
    interleaved(Object.fromEntries(clients.map(([name, client]) => [name, client[work]])), RUNS);
  await timesOf("call");
  const [search, call] = [await timesOf("search"), await timesOf("call")];
  await Promise.all(clients.map(([, { close }]) => close?.()));
  return clients.map(([surface]) => ({
    surface,
    search: search[surface],
    call: call[surface],
    "call, over the library's": call[surface] - call.library,
  }));
}

async function load(behest, url, pid) {
  const megabytes = () => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024;
  const end = Date.now() + SECONDS * 1000;
  const ids = [];
  let errors = 0;
  const clients = Array.from({ length: CLIENTS }, async () => {
    while (Date.now() < end)
      await http(`${url}/api/run`, CALL).then(
        ({ job_id }) => ids.push(job_id),
        () => errors++,
      );
  });
  const memory = {};
  for (const quarter of [1, 2, 3, 4]) {
    await sleep(SECONDS * 250);
    memory[`MB at ${(SECONDS * quarter) / 4} s`] = megabytes();
  }
  await Promise.all(clients);
  const logged = new Set((await behest.jobs.list({ status: "succeeded", limit: ids.length })).map(({ id }) => id));
  const lost = ids.filter((id) => !logged.has(id)).length;
  return [{ clients: CLIENTS, jobs: String(ids.length), errors: String(errors), lost: String(lost), ...memory }];
}

async function history(behest, url) {
  const { plan } = await behest.plan(CALL.id, { inputs: CALL.inputs });
  const [{ id }] = await behest.jobs.list({ limit: 1 });
  for (let stored = (await behest.jobs.list({ limit: JOBS })).length; stored < JOBS; stored++)
    await behest.execute(plan.id);
  // The server has closed its idle connections by now, and this process was too busy to notice.
  agent.destroy();
  const rows = [];
  for (const path of ["", "?status=failed", "?capability=text.count", "?text=nowhere", "/ID", "/stats"]) {
    const time = await median(() => http(`${url}/api/jobs${path.replace("ID", id)}`), 5);
    rows.push({ [`with ${JOBS.toLocaleString("en")} jobs`]: `GET /api/jobs${path}`, time });
  }
  return rows;
}

export const run = () =>
  inScratch(async (home) => {
    writeCatalogue(home);
    const env = { PATH: process.env.PATH, BEHEST_HOME: home, BEHEST_TOKEN: TOKEN };
    const behest = await built().open({ home, env });
    const server = execaNode(CLI, ["serve", "--port", "0", "--compact"], { env, extendEnv: false, nodeOptions: [] });
    try {
      const { url } = JSON.parse((await once(server.stdout, "data"))[0]).data;
      report(await latency(behest, url, env));
      report(await load(behest, url, server.pid));
      report(await history(behest, url));
    } finally {
      agent.destroy();
      server.kill();
      await Promise.all([server, behest.close()]);
    }
  });
