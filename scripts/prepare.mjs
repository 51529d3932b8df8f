// npm runs this after an install in a clone, before it packs, and when it installs from a git URL.
import { execSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { requireNodeThatBuilds } from "./build-tools.mjs";

/** npm keeps no record of where a global package came from, and `behest upgrade` needs one. */
const GIT_RECORD = "git-url.txt";

const { npm_config_global: isGlobal, npm_config_install_links: copiesFolders, npm_config_npm_version } = process.env;
/** While npm prepares a package from git, this lists the URLs that it is working on, each with its commit. */
const gitUrl = process.env._PACOTE_NO_PREPARE_?.split("\n").at(-1);

// To prepare a git package, npm runs `npm install` in a scratch clone, and before npm 12 that inherits `--global`. It
// would leave the prefix with a link to the clone, which is about to be deleted. A failure here has npm roll that back.
if (gitUrl && isGlobal === "true" && copiesFolders !== "true") {
  console.error(`error: npm ${npm_config_npm_version} would leave a broken link in the place of behest.`);
  console.error("Run the same command again with --install-links.");
  process.exit(1);
}
// npm prepares its scratch clone more than once, and one build is enough.
if (existsSync(GIT_RECORD)) process.exit(0);
requireNodeThatBuilds();

const npm = (args) => execSync(`npm ${args} --global=false --prefix=. --loglevel=error`, { stdio: ["ignore", 2, 2] });
if (!existsSync("node_modules/rolldown"))
  npm("ci --include=dev --include=optional --ignore-scripts --no-audit --no-fund");
npm("run build");

if (gitUrl) {
  const withoutSignIn = gitUrl.replace(/^(git\+https?:\/\/)[^/]*@/, "$1").replace(/^([^/]*\/\/[^/:]*):[^/]*@/, "$1@");
  writeFileSync(GIT_RECORD, `${withoutSignIn}\n`);
}
