import { existsSync } from "node:fs";
import type { Catalog } from "../../catalog/catalog.ts";
import type { SourceFile } from "../../catalog/source-files.ts";
import { expandPath } from "../../home/paths.ts";
import { findProgram } from "../../platform/programs.ts";
import { needsOf } from "./needs.ts";

export interface PluginCheck {
  plugin: string;
  check: string;
  ok: boolean;
  /** What to do if the check failed. */
  advice?: string;
}

/** Checks that a plugin has what it needs. Its own health commands are not run, as they would bypass the policy. */
export function checkPlugin(
  { name: plugin, manifests, enabled }: SourceFile,
  catalog: Catalog,
  cwd: string,
): PluginCheck[] {
  const { home } = catalog;
  const { programs, secrets, folders } = needsOf(manifests);
  const check = (what: string, ok: unknown, advice: string): PluginCheck => ({
    plugin,
    check: what,
    ok: Boolean(ok),
    advice: ok ? undefined : advice,
  });
  if (!enabled) return [check("switched on", false, `Run \`behest plugins enable ${plugin}\`.`)];
  const ids = manifests.flatMap(({ namespace, capabilities }) =>
    Object.keys(capabilities).map((name) => `${namespace}.${name}`),
  );
  const overridden = ids.flatMap((id) => {
    const origin = catalog.get(id)?.origin;
    return origin?.layer === "plugin" && origin.source !== plugin ? `${id} (by ${origin.source})` : [];
  });
  return [
    ...programs.map(({ program, install }) =>
      check(
        `program ${program}`,
        findProgram(program, home.inherited),
        install ?? "Install it, or add its folder to PATH.",
      ),
    ),
    ...secrets.map((secret) =>
      check(`secret ${secret}`, home.variable(secret), `Add ${secret}=… to ${home.file(".env")}.`),
    ),
    ...folders.map((folder) =>
      check(
        `folder ${folder}`,
        existsSync(expandPath(folder, cwd)),
        "Restore it, or install the plugin from its new place.",
      ),
    ),
    check(
      "ids are its own",
      overridden.length === 0,
      `Another source wins ${overridden.slice(0, 5).join(", ")}: switch one of the two off.`,
    ),
  ];
}
