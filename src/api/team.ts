import { rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { deleteSource, findSource } from "../catalog/sources/files.ts";
import type { ImportReport } from "../catalog/sources/source.ts";
import { rulesFile, teamRules } from "../catalog/sources/team/rules.ts";
import { type Share, shareOf } from "../catalog/sources/team/share.ts";
import { BehestError } from "../errors.ts";
import { toJson } from "../expression/value.ts";
import type { CapabilityDefinition } from "../plan/capability.ts";
import type { Rule } from "../plan/policy.ts";
import { findCapability } from "../store/catalog.ts";
import { type Context, requirePerson } from "./context.ts";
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
export const share = ({ catalog }: Context): Share => shareOf(catalog);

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
export async function sync(context: Context, options: { server?: string } = {}): Promise<SyncReport> {
  const { home } = context;
  const server = addressOf(context, options.server);
  const [before, rulesBefore] = [synced(context), rulesOrNone(context)];
  const report = await add(context, { ...TEAM, location: server });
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
  requirePerson(context, "leave a team");
  const removed = synced(context).size;
  deleteSource(context.home, TEAM);
  rmSync(rulesFile(context.home), { force: true });
  return { removed };
}
