// Checks that this machine has what an install needs, and says how to get what it lacks. Left to npm, a missing compiler
// ends in pages of node-gyp's log. This runs before any dependency exists.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const [major, minor] = process.versions.node.split(".").map(Number);

/** The versions of Node for which the pinned better-sqlite3 has a ready addon to download. */
const PREBUILT_FOR = [22, 24, 25, 26];
const ADDON = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";

function fail(cause, advice) {
  console.error(`error: ${cause}\n${advice}`);
  process.exit(1);
}

/** On macOS these programs exist before the developer tools do, and fail, so each is tried. */
const works = (command) => spawnSync(`${command} --version`, { shell: true, stdio: "ignore" }).status === 0;

export function requireCompiler() {
  const { CXX, MAKE, PYTHON, npm_config_python } = process.env;
  const hasOwnAddons = Object.keys(process.env).some((name) => name.startsWith("npm_config_better_sqlite3_"));
  if (PREBUILT_FOR.includes(major) || hasOwnAddons || existsSync(ADDON)) return;
  const missing = [CXX || "g++", MAKE || "make", npm_config_python || PYTHON || "python3"].filter(
    (tool) => !works(tool),
  );
  if (missing.length === 0) return;
  fail(
    `On Node ${major}, SQLite must be compiled, and this machine lacks ${missing.join(", ")}.`,
    `Use Node 22, 24 or 26, which need no compiler. Or install the tools, and try again:
  Debian, Ubuntu  sudo apt install g++ make python3
  Fedora          sudo dnf install gcc-c++ make python3
  macOS           xcode-select --install`,
  );
}

/** On an older Node, npm leaves the bundler's addon out in silence. */
export function requireNodeThatBuilds() {
  const isRecent = major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19);
  if (isRecent) return;
  fail(
    `Node ${process.versions.node} is too old to build behest.`,
    "Use Node 22.12 or later, or 20.19. A tarball is built already, and runs on Node 20.12 or later.",
  );
}
