import { inScratch, median } from "../measure.ts";
import { WORKLOADS } from "./workloads.ts";

// One engine on one workload, in a process of its own: a spawn costs more the more memory its parent holds.
const [module, workload] = process.argv.slice(2);
const { prepare } = await import(module);
console.log(
  await inScratch(async (folder) =>
    median(await prepare(WORKLOADS[workload](), folder), workload === "uneven" ? 3 : 7),
  ),
);
