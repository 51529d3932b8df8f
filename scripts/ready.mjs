// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work in a bare clone.
// It runs before any dependency exists, and leaves stdout to the command that follows.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { requireCompiler, requireNodeThatBuilds } from "./build-tools.mjs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const newestSource = () => Math.max(...readdirSync("src", { recursive: true }).map((file) => modified(`src/${file}`)));

function npm(...args) {
  const { status } = spawnSync("npm", [...args, "--loglevel=error"], { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  requireNodeThatBuilds();
  requireCompiler();
  console.error("Installing dependencies…");
  // npm 10 would rewrite the lock file, and the next `git pull` would then refuse to run.
  npm("install", "--include=dev", "--include=optional", "--no-save", "--no-audit", "--no-fund");
}
if (modified("dist/cli.cjs") < newestSource()) npm("run", "build");
