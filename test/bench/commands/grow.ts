import { built } from "../measure.ts";
import { addPlugins, multiplyJob } from "./homes.ts";

// In a process of its own: the memory that this takes would slow every spawn of the one that does the timing.
const { home, job, from, to } = JSON.parse(process.argv[2]);
const behest = await built().open({ home });
await addPlugins(behest, from.plugins, to.plugins);
multiplyJob(behest.context.home.db, job, to.jobs - from.jobs);
await behest.close();
