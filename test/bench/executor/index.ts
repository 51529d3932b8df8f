import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa, execaNode } from "execa";
import { inScratch, median, report } from "../measure.ts";
import { openBench, planOf } from "./behest.ts";
import { CRITICAL_PATH_MS, WORKLOADS } from "./workloads.ts";

const PEERS = join(import.meta.dirname, "../peers");

export const time = async (module, workload) =>
  Number((await execaNode(join(import.meta.dirname, "contestant.ts"), [module, workload])).stdout);

async function beside(work) {
  const floor = await time("./floor.ts", work);
  const LangGraph = await time("../peers/langgraph.ts", work);
  const behest = await time("./behest.ts", work);
  const skew = work === "uneven" ? behest / CRITICAL_PATH_MS : undefined;
  return {
    work,
    floor,
    LangGraph,
    behest,
    "LangGraph ÷ behest": LangGraph / behest,
    "behest ÷ floor": behest / floor,
    "÷ critical path": skew,
  };
}

/** The checker is included: each run is of a new definition. */
async function scaling(folder) {
  const { execute } = await openBench(folder);
  const forEach = (count) => ({
    steps: [{ id: "each", use: "text.count", for_each: Array(count).fill("line"), with: { text: "${{ item }}" } }],
  });
  const plans = {
    chain: [planOf(WORKLOADS.chain()), planOf(WORKLOADS["chain of 10,000"]())],
    for_each: [forEach(1000), forEach(10_000)],
  };
  const rows = [];
  for (const [work, [small, large]] of Object.entries(plans)) {
    const [few, many] = [await median(() => execute(small)), await median(() => execute(large))];
    rows.push({ "work, checker included": work, "1,000": few, "10,000": many, ratio: many / few });
  }
  return rows;
}

export async function run() {
  if (!existsSync(join(PEERS, "node_modules"))) await execa("npm", ["ci"], { cwd: PEERS });
  const rows = [];
  for (const work of ["chain", "fan", "spawn", "uneven"]) rows.push(await beside(work));
  report(rows);
  report(await inScratch(scaling));
}
