// Runs what a model wrote inside bubblewrap. It has no network, sees only the system's programs and the folders that it
// is given, and can change only scratch folders.
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";

const REPOSITORY = resolve(import.meta.dirname, "../..");
const SYSTEM_FOLDERS = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64"];
const TIMEOUT_MS = 120_000;
const LARGEST_OUTPUT = 1_000_000;

function findBubblewrap() {
  const found = (process.env.PATH ?? "")
    .split(":")
    .map((folder) => join(folder, "bwrap"))
    .find(existsSync);
  if (!found) throw new Error("This evaluation needs bubblewrap (bwrap) 0.11 or later on the PATH.");
  return found;
}

/** Where Node and bubblewrap are, which may be outside the system's folders. */
const toolFolders = () => [process.execPath, findBubblewrap()].map((program) => dirname(realpathSync(program)));

/** The PATH inside. A planner is given the same one, so that it offers no program which the run would lack. */
export const confinedPath = () => ["/usr/local/bin", "/usr/bin", "/bin", ...toolFolders()].join(":");

async function runConfined(command, { cwd, readable = [], writable = [], env = {} }) {
  const toolsAndLibraries = toolFolders().flatMap((folder) => [folder, join(folder, "../lib")]);
  const walls = [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"],
    ...[...SYSTEM_FOLDERS, ...toolsAndLibraries, ...readable].flatMap((path) => ["--ro-bind-try", path, path]),
    ...[cwd, ...writable].flatMap((path) => ["--bind", path, path]),
  ];
  return execa(findBubblewrap(), [...walls, "--chdir", cwd, ...command], {
    env: { PATH: confinedPath(), LANG: "C.UTF-8", ...env },
    extendEnv: false,
    stdin: "ignore",
    stripFinalNewline: false,
    timeout: TIMEOUT_MS,
    maxBuffer: LARGEST_OUTPUT,
    reject: false,
  });
}

export async function runShell(command, cwd) {
  const { failed, exitCode, stdout, stderr } = await runConfined(["bash", "-c", command], { cwd });
  return { status: failed ? "failed" : "ran", exitCode, output: stdout, error: stderr || undefined };
}

/** Runs a stored plan through the built CLI, as someone would who approves it, and gives the CLI's envelope. */
export async function runPlan(id, { cwd, home }) {
  const command = [process.execPath, join(REPOSITORY, "dist/cli.cjs"), "execute", id, "--yes", "--json"];
  const readable = [REPOSITORY, realpathSync(join(REPOSITORY, "node_modules"))];
  const ended = await runConfined(command, { cwd, readable, writable: [home], env: { BEHEST_HOME: home } });
  if (ended.timedOut || ended.isMaxBuffer)
    return { ok: false, error: { message: "It passed a limit of time or output." } };
  // With no envelope, the fault is in this machine or the build, and must not count against a model.
  if (ended.stdout === "") throw new Error(`behest did not start inside bubblewrap: ${ended.stderr}`);
  return JSON.parse(ended.stdout);
}
