import { execFileSync } from "node:child_process";
import { cpus } from "node:os";

/** Each suite is a module whose `run` prints its own tables. */
const SUITES = {
  changes: () => import("./changes.ts"),
  commands: () => import("./commands/index.ts"),
  executor: () => import("./executor/index.ts"),
  files: () => import("./files/index.ts"),
  history: () => import("./history.ts"),
  look: () => import("./look.ts"),
  schedules: () => import("./schedules.ts"),
  scripts: () => import("./scripts.ts"),
  programs: () => import("./programs.ts"),
  server: () => import("./server.ts"),
  sql: () => import("./sql.ts"),
  temporal: () => import("./temporal/index.ts"),
};

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !Object.hasOwn(SUITES, name));
if (unknown.length > 0) {
  console.error(`There is no suite ${unknown.join(", ")}. There are: ${Object.keys(SUITES).join(", ")}.`);
  process.exit(85);
}

if (asked.length === 1) {
  const [name] = asked;
  const machine = `${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`;
  console.log(`\n## ${name}\n\n${machine}. Medians, in milliseconds.\n`);
  await (await SUITES[name]()).run();
} else {
  // Each suite gets a process of its own. The memory of an earlier one would slow its forks, and count in their peaks.
  for (const name of asked.length > 0 ? asked : Object.keys(SUITES))
    execFileSync(process.execPath, [...process.execArgv, process.argv[1], name], { stdio: "inherit" });
}
