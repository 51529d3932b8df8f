import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Source } from "../../catalog/source-files.ts";
import { mapValues } from "../../core/value.ts";
import { matchesWildcard } from "../../core/wildcard.ts";
import type { Rule } from "../../home/config.ts";
import {
  type Capability,
  type CapabilityDefinition,
  type Manifest,
  namespaceOf,
  passthroughId,
} from "../../plan/capability.ts";
import { scrubCredentials } from "../../secrets/scrub.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { listSources } from "../../store/catalog.ts";
import type { Skipped } from "../source.ts";

/** What a server gives its team. */
export interface Share {
  manifests: Manifest[];
  /** What cannot be shared without a credential. */
  skipped: Skipped[];
  rules: Rule[];
}

/**
 * Every capability except the bundled ones, which members already have, a project's, which each member trusts for
 * themselves, and skills, whose files stay on this machine.
 */
function sharedCapabilities(catalog: Catalog): Capability[] {
  const skills = listSources<Source>(catalog.home.db).flatMap(({ kind, name }) => (kind === "skills" ? name : []));
  const ids = new Set(catalog.summaries().map(({ id }) => id));
  for (const { name } of catalog.namespaces()) ids.add(passthroughId(name));
  const found: Capability[] = [];
  for (const id of ids) {
    const capability = catalog.get(id);
    if (!capability || ["bundled", "project"].includes(capability.origin.layer)) continue;
    if (skills.includes(capability.origin.source ?? "")) continue;
    found.push(capability);
    // A plan's hidden capabilities are in no list, so they are found through its steps.
    for (const { use } of capability.steps ?? []) if (use) ids.add(use);
  }
  return found;
}

/** The `deny` rules, with the rules before them, which are their exceptions. Those grant nothing on a member's machine. */
function sharedRules(catalog: Catalog): Rule[] {
  const { home } = catalog;
  const own = home.config.policy?.rules ?? [];
  const rules = own.slice(0, own.findLastIndex(({ action }) => action === "deny") + 1);
  // A member can override an effect, so what a rule denies by its effect is also denied by name.
  const byName = catalog.summaries(undefined, { disabled: true }).flatMap(({ id, effect }): Rule[] => {
    const rule = rules.find(({ match = "*", effect: only = effect }) => only === effect && matchesWildcard(match, id));
    return rule?.action === "deny" && rule.effect ? [{ match: id, action: "deny" }] : [];
  });
  return [...byName, ...rules];
}

/**
 * A definition with `${{ secrets.NAME }}` in place of its credentials. It gives nothing if a step holds one, because only
 * a command or a request can read a secret.
 */
function shareable({ id, hash, origin, ...written }: Capability, secrets: Secrets): CapabilityDefinition | undefined {
  const clean = scrubCredentials(written, namespaceOf(id), secrets);
  const computed = ({ steps, returns, select }: CapabilityDefinition) => [
    steps?.map(({ description, ...step }) => step),
    returns,
    select,
  ];
  if (!isDeepStrictEqual(computed(clean), computed(written))) return undefined;
  // With its default gone, an input asks each member for their own.
  const inputs = mapValues(clean.inputs, (input, name) => {
    const { default: fallback, ...rest } = input;
    return isDeepStrictEqual(fallback, written.inputs[name]?.default) ? input : rest;
  });
  // The folder that an MCP server was added in exists only here.
  const mcp = clean.mcp?.server.cwd ? { ...clean.mcp, server: { ...clean.mcp.server, cwd: "~" } } : clean.mcp;
  return { ...clean, inputs, mcp };
}

export function shareOf(catalog: Catalog): Share {
  const secrets = new Secrets(catalog.home);
  const descriptions = new Map(catalog.namespaces().map(({ name, description }) => [name, description]));
  const manifests = new Map<string, Manifest>();
  const skipped: Skipped[] = [];
  for (const capability of sharedCapabilities(catalog)) {
    const namespace = namespaceOf(capability.id);
    const definition = shareable(capability, secrets);
    if (!definition) {
      skipped.push({ what: capability.id, reason: "it seems to hold a credential, so the server keeps it back" });
      continue;
    }
    const description = secrets.redact(descriptions.get(namespace) ?? "");
    const manifest = manifests.get(namespace) ?? { namespace, description, capabilities: {} };
    manifest.capabilities[capability.id.slice(namespace.length + 1)] = definition;
    manifests.set(namespace, manifest);
  }
  return { manifests: [...manifests.values()], skipped, rules: sharedRules(catalog) };
}
