// Grouping a CSV file with data.query, beside DuckDB called directly from Node and a plain loop. Each is a whole process.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLI, inScratch, interleaved, report } from "./measure.ts";

/** `BENCH_ROWS=100,1000000` gives a quicker run. */
const SIZES = (process.env.BENCH_ROWS ?? "100,1000000,10000000").split(",").map(Number);
const REGIONS = ["north", "south", "east", "west", "centre"];
const sqlFor = (table) => `SELECT region, round(sum(amount)) AS total FROM ${table} GROUP BY region ORDER BY region`;

/** Each process says how much memory and CPU time it took, as it ends. */
const USAGE = `process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())));`;

const directly = () => `
  const { DuckDBInstance } = require(${JSON.stringify(createRequire(import.meta.url).resolve("@duckdb/node-api"))});
  DuckDBInstance.create().then(async (instance) => {
    const reader = await (await instance.connect()).runAndReadAll(${JSON.stringify(sqlFor("'sales.csv'"))});
    console.log(JSON.stringify({ data: reader.getRowObjectsJS() }));
  });`;

const LOOP = `
  const fs = require("node:fs");
  const file = fs.openSync("sales.csv");
  const buffer = Buffer.allocUnsafe(65536);
  const totals = new Map();
  let rest = "";
  for (let length; (length = fs.readSync(file, buffer)); ) {
    const lines = (rest + buffer.toString("utf8", 0, length)).split("\\n");
    rest = lines.pop();
    for (const line of lines) {
      const [, , region, , amount] = line.split(",");
      totals.set(region, (totals.get(region) ?? 0) + Number(amount));
    }
  }
  totals.delete("region");
  const data = [...totals].sort().map(([region, total]) => ({ region, total: Math.round(total) }));
  console.log(JSON.stringify({ data }));`;

function writeSales(file, rows) {
  let text = "id,day,region,quantity,amount\n";
  writeFileSync(file, "");
  for (let id = 1; id <= rows; id++) {
    const amount = (((id * 7919) % 100_000) / 100).toFixed(2);
    text += `${id},2026-0${1 + (id % 9)}-1${id % 10},${REGIONS[id % 5]},${id % 23},${amount}\n`;
    if (id % 10_000 > 0 && id < rows) continue;
    appendFileSync(file, text);
    text = "";
  }
}

async function measure(cwd, rows) {
  writeSales(join(cwd, "sales.csv"), rows);
  for (const [name, code] of Object.entries({ usage: USAGE, duckdb: directly(), loop: LOOP }))
    writeFileSync(join(cwd, `${name}.cjs`), code);
  const env = { PATH: process.env.PATH, HOME: cwd, BEHEST_HOME: join(cwd, "home") };
  const usage = {};
  let expected: unknown;
  const timed =
    (name, ...args) =>
    async () => {
      const { stdout, stderr } = await promisify(execFile)(process.execPath, ["-r", "./usage.cjs", ...args], {
        cwd,
        env,
      });
      usage[name] = JSON.parse(stderr);
      expected ??= JSON.parse(stdout).data;
      assert.deepEqual(JSON.parse(stdout).data, expected);
    };
  const times = await interleaved(
    {
      duckdb: timed("duckdb", "duckdb.cjs"),
      behest: timed("behest", CLI, "data", "query", "--sql", sqlFor("sales"), "--tables", "sales.csv"),
      loop: timed("loop", "loop.cjs"),
    },
    rows > 1e6 ? 3 : 7,
  );
  const cpuOf = ({ userCPUTime, systemCPUTime }) => userCPUTime + systemCPUTime;
  return {
    Rows: rows.toLocaleString("en"),
    "data.query": times.behest,
    DuckDB: times.duckdb,
    "Node loop": times.loop,
    "× DuckDB": times.behest / times.duckdb,
    "× loop": times.behest / times.loop,
    "× DuckDB's CPU time": cpuOf(usage.behest) / cpuOf(usage.duckdb),
    MB: usage.behest.maxRSS / 1024,
    "DuckDB's MB": usage.duckdb.maxRSS / 1024,
  };
}

export async function run() {
  const results = [];
  for (const rows of SIZES) results.push(await inScratch((folder) => measure(folder, rows)));
  report(results);
}
