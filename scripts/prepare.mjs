// npm runs this after an install in a clone, before it packs, and when it installs from a git URL.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global: isGlobal, npm_config_prefix: prefix = "" } = process.env;

// To prepare a git package, npm runs `npm install` in a scratch clone, and that inherits `--global`. So it installs no
// build tools, and swaps the package's folder for a link to the clone, which is about to be deleted.
if (fromGit && isGlobal) {
  const packages = join(prefix, "lib", "node_modules");
  const target = join(packages, "behest");
  const displaced = readdirSync(packages).find((name) => name.startsWith(".behest-"));
  if (displaced && lstatSync(target).isSymbolicLink()) {
    rmSync(target);
    renameSync(join(packages, displaced), target);
  }
}

const npm = (args) => execSync(`npm ${args} --global=false --prefix=. --loglevel=error`, { stdio: ["ignore", 2, 2] });
if (!existsSync("node_modules/rolldown")) npm("ci --include=dev --ignore-scripts --no-audit --no-fund");
npm("run build");
