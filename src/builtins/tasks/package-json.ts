// Reads the scripts of a package.json, and tells which package manager its project uses.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { messageOf } from "../../core/errors.ts";
import type { TaskFile } from "./task.ts";

const LOCK_FILES = {
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};

interface Package {
  scripts?: Record<string, unknown>;
  packageManager?: unknown;
  devEngines?: { packageManager?: { name?: unknown } };
}

function parsePackage(text: string, path: string): Package {
  try {
    return JSON.parse(text.replace(/^\ufeff/, "")) ?? {};
  } catch (error) {
    throw new CallFailure(`${path} is not valid JSON: ${messageOf(error)}.`, { suggestion: "Correct the file." });
  }
}

export function readPackageJson(text: string, path: string): TaskFile {
  const scripts = Object.entries(parsePackage(text, path).scripts ?? {});
  const definitions = scripts.flatMap(([name, command]) =>
    typeof command === "string"
      ? { name, description: null, lines: [command], before: [`pre${name}`], after: [`post${name}`] }
      : [],
  );
  return { definitions, variables: new Map(), includes: [] };
}

/** `folders` are the package's own and then those above it, since a workspace says this only at its root. */
export function packageManagerOf(folders: string[]): string {
  for (const folder of folders) {
    const declared = declaredIn(join(folder, "package.json"));
    if (declared) return declared;
    const locked = Object.entries(LOCK_FILES).filter(([, files]) =>
      files.some((file) => existsSync(join(folder, file))),
    );
    const managers = locked.map(([manager]) => manager);
    if (managers.length > 1) {
      throw new CallFailure(`${folder} has the lock files of ${managers.join(" and ")}, and either could be meant.`, {
        suggestion: "Delete the one that is out of use, or set `packageManager` in package.json.",
      });
    }
    if (managers[0]) return managers[0];
  }
  return "npm";
}

function declaredIn(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const { packageManager, devEngines } = parsePackage(readFileSync(path, "utf8"), path);
  const [name] = String(packageManager ?? devEngines?.packageManager?.name ?? "").split("@");
  if (!name || Object.hasOwn(LOCK_FILES, name)) return name;
  throw new CallFailure(`${path} names the package manager ${name}, which behest does not know.`, {
    suggestion: "Start it with `sys.run`.",
  });
}
