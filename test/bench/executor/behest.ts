import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { built } from "../measure.ts";
import { argvOf, CONCURRENCY } from "./workloads.ts";

const MANIFEST = {
  namespace: "bench",
  capabilities: {
    spawn: { description: "Do nothing", effect: "read", exec: { argv: argvOf({}) } },
    sleep: {
      description: "Sleep",
      effect: "read",
      inputs: { seconds: { type: "string" } },
      exec: { argv: ["sleep", "${{ inputs.seconds }}"] },
    },
  },
};

/** An in-process step is a whole call: an expression, checked arguments and a built-in. */
function stepOf(step) {
  const { id, work, needs } = step;
  if (work === "call")
    return { id, use: "text.count", with: { text: needs[0] ? `after \${{ steps.${needs[0]}.output }}` : "first" } };
  return { id, needs, use: `bench.${work}`, with: work === "sleep" ? { seconds: argvOf(step)[1] } : {} };
}

export async function openBench(home) {
  mkdirSync(join(home, "capabilities"));
  writeFileSync(join(home, "capabilities", "bench.json"), JSON.stringify(MANIFEST));
  const behest = await built().open({ home });
  const execute = async (plan, inputs) => {
    const { job } = await behest.execute(plan, { inputs, concurrency: CONCURRENCY });
    if (job.error) throw new Error(job.error.message);
  };
  return { behest, execute };
}

export const planOf = (steps) => ({ steps: steps.map(stepOf) });

/** Runs a stored plan, through the gate and into the log. */
export async function prepare(steps, folder) {
  const { behest, execute } = await openBench(folder);
  const { plan } = await behest.plan(planOf(steps));
  return () => execute(plan.id);
}
