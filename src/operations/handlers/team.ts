import { rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { version } from "../../../package.json" with { type: "json" };
import { deleteSource, findSource } from "../../catalog/source-files.ts";
import { BehestError } from "../../core/errors.ts";
import { toJson } from "../../core/value.ts";
import type { Rule } from "../../home/config.ts";
import type { CapabilityDefinition } from "../../plan/capability.ts";
import { rulesFile, teamRules } from "../../policy/team-rules.ts";
import type { ImportReport } from "../../sources/source.ts";
import { shareOf } from "../../sources/team/share.ts";
import { findCapability } from "../../store/catalog.ts";
import type { Context } from "../context.ts";
import type { TeamInputs } from "../table/team.ts";
import { add } from "./sources.ts";

export interface SyncReport extends ImportReport {
  server: string;
  changes: { added: string[]; changed: string[]; removed: string[] };
  /** The team's capabilities that a local definition stands in for. */
  overridden: string[];
  /** What the team denies now, and whether that is different. */
  deny: Rule[];
  deny_changed: boolean;
  /** The secrets that the team's capabilities name, and that are not set here. */
  missing_secrets: string[];
}

const TEAM = { kind: "team", name: "team" } as const;

/** What `sync` takes from this home, with no credential in it. */
export const share = ({ catalog }: Context) => ({ version, commands: catalog.summaries(), ...shareOf(catalog) });

function synced({ home }: Context): Map<string, CapabilityDefinition> {
  const entries = (findSource(home, TEAM)?.manifests ?? []).flatMap(({ namespace, capabilities }) =>
    Object.entries(capabilities).map(([name, definition]) => [`${namespace}.${name}`, definition] as const),
  );
  return new Map(entries);
}

function addressOf({ home }: Context, given: string | undefined): string {
  const server = given ?? home.variable("BEHEST_SERVER") ?? findSource(home, TEAM)?.location;
  const url = server && URL.canParse(server) ? new URL(server) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return `${url.origin}${url.pathname}`.replace(/\/+$/, "");
  throw new BehestError("config_error", server ? `${server} is not an HTTP address.` : "No team server is set.", {
    suggestion: "Set BEHEST_SERVER to an address such as https://behest.example.com.",
  });
}

function rulesOrNone({ home }: Context): Rule[] {
  try {
    return teamRules(home);
  } catch {
    // Syncing is how a damaged file is put right.
    return [];
  }
}

/** Replaces what was taken from the team's server before. If that cannot be reached, nothing changes. */
export async function sync(context: Context, options: TeamInputs["sync"]): Promise<SyncReport> {
  const { home } = context;
  const server = addressOf(context, options.server);
  const [before, rulesBefore] = [synced(context), rulesOrNone(context)];
  const report = await add(context, { source: { ...TEAM, location: server } });
  const [after, rules] = [synced(context), teamRules(home)];
  const ids = [...after.keys()];
  const named = toJson([...after.values()]).matchAll(/\bsecrets\.(\w+)/g);
  return {
    ...report,
    server,
    changes: {
      added: ids.filter((id) => !before.has(id)),
      changed: ids.filter((id) => before.has(id) && !isDeepStrictEqual(before.get(id), after.get(id))),
      removed: [...before.keys()].filter((id) => !after.has(id)),
    },
    overridden: ids.filter((id) => ["user", "plugin"].includes(findCapability(home.db, id)?.origin.layer ?? "")),
    deny: rules.filter(({ action }) => action === "deny"),
    deny_changed: !isDeepStrictEqual(rules, rulesBefore),
    missing_secrets: [...new Set(Array.from(named, ([, name = ""]) => name))].filter((name) => !home.variable(name)),
  };
}

/** Gives up the team's capabilities and its rules, together. */
export function leave(context: Context): { removed: number } {
  const removed = synced(context).size;
  deleteSource(context.home, TEAM);
  rmSync(rulesFile(context.home), { force: true });
  return { removed };
}
