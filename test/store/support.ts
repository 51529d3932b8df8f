import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { CLI } from "../support/sandbox.ts";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((file) => statSync(file).isFile());

/**
 * The files of a home that have this text anywhere in their bytes, in upper or lower case. Another process reads them,
 * because closing the database's file in this one would drop SQLite's locks on it.
 */
export function filesHolding(home, text) {
  const { status, stdout, stderr } = spawnSync("grep", ["-rliF", "--", text, home], {
    env: { ...process.env, LC_ALL: "C" },
  });
  if (status !== 0 && status !== 1) throw new Error(String(stderr));
  return String(stdout)
    .split("\n")
    .filter(Boolean)
    .map((file) => relative(home, file));
}

/** The room that a home's data takes. */
export const sizeOf = (home) =>
  filesIn(home)
    .filter((file) => !file.endsWith("code.cache"))
    .reduce((sum, file) => sum + statSync(file).size, 0);

export const canMount = spawnSync("unshare", ["-Urm", "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0;

/** Puts a sandbox's home on a small disk, which exists only in a mount namespace of the test's own. */
export async function smallDisk(box, megabytes) {
  const disk = join(box.root, "disk");
  mkdirSync(disk);
  const script = 'mount -t tmpfs -o size="$1"m none "$2" && cp -a "$3" "$2/home" && echo ready && exec cat';
  const keeper = execa("unshare", ["-Urm", "sh", "-c", script, "sh", `${megabytes}`, disk, box.home], {
    reject: false,
  });
  onTestFinished(() => void keeper.kill());
  await once(keeper.stdout, "data");
  const seenFromOutside = `/proc/${keeper.pid}/root${disk}`;
  const start = (...argv) =>
    execa("nsenter", ["-t", `${keeper.pid}`, "-U", "-m", "--preserve-credentials", `--wd=${box.cwd}`, ...argv], {
      env: { ...box.env, BEHEST_HOME: join(disk, "home"), TMPDIR: box.root },
      extendEnv: false,
      reject: false,
    });
  return {
    home: join(seenFromOutside, "home"),
    start: (...args) => start(process.execPath, CLI, ...args),
    async cli(...args) {
      const { exitCode, stdout } = await start(process.execPath, CLI, ...args);
      return { exitCode, ...JSON.parse(stdout) };
    },
    /** Takes every byte that is left. */
    fill() {
      try {
        writeFileSync(join(seenFromOutside, "filler"), Buffer.alloc(megabytes * 2 ** 20), { flag: "a" });
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
  };
}
