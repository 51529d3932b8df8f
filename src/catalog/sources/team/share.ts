import { Secrets } from "../../../drivers/secrets.ts";
import { type Capability, type Manifest, namespaceOf, passthroughId } from "../../../plan/capability.ts";
import { matches } from "../../../plan/pattern.ts";
import type { Rule } from "../../../plan/policy.ts";
import { listSources } from "../../../store/catalog.ts";
import type { Catalog } from "../../catalog.ts";
import type { Source } from "../source.ts";
import { withoutCredentials } from "./credentials.ts";

/** What a server gives its team. */
export interface Share {
  manifests: Manifest[];
  rules: Rule[];
}

/** All that the package does not bring itself, but for skills, whose files stay on this machine. */
function sharedCapabilities(catalog: Catalog): Capability[] {
  const skills = listSources<Source>(catalog.home.db).flatMap(({ kind, name }) => (kind === "skills" ? name : []));
  const ids = new Set(catalog.summaries().map(({ id }) => id));
  for (const { name } of catalog.namespaces()) ids.add(passthroughId(name));
  const found: Capability[] = [];
  for (const id of ids) {
    const capability = catalog.get(id);
    if (!capability || capability.origin.layer === "bundled" || skills.includes(capability.origin.source ?? ""))
      continue;
    found.push(capability);
    // Hidden parts are not listed.
    for (const { use } of capability.steps ?? []) if (use) ids.add(use);
  }
  return found;
}

/** The rules before a `deny` are its exceptions, so they go along. On a member's machine they allow nothing. */
function sharedRules(catalog: Catalog): Rule[] {
  const { home } = catalog;
  const own = home.config.policy?.rules ?? [];
  const rules = own.slice(0, own.findLastIndex(({ action }) => action === "deny") + 1);
  // A member can override an effect, so what a rule denies by its effect is also denied by name.
  const byName = catalog.summaries(undefined, { disabled: true }).flatMap(({ id, effect }): Rule[] => {
    const rule = rules.find(({ match = "*", effect: only = effect }) => only === effect && matches(match, id));
    return rule?.action === "deny" && rule.effect ? [{ match: id, action: "deny" }] : [];
  });
  return [...byName, ...rules];
}

export function shareOf(catalog: Catalog): Share {
  const secrets = new Secrets(catalog.home);
  const descriptions = new Map(catalog.namespaces().map(({ name, description }) => [name, description]));
  const manifests = new Map<string, Manifest>();
  for (const { id, hash, origin, ...definition } of sharedCapabilities(catalog)) {
    const namespace = namespaceOf(id);
    const description = secrets.redact(descriptions.get(namespace) ?? "");
    const manifest = manifests.get(namespace) ?? { namespace, description, capabilities: {} };
    // The folder that an MCP server was added in exists only here.
    if (definition.mcp?.server.cwd)
      definition.mcp = { ...definition.mcp, server: { ...definition.mcp.server, cwd: "~" } };
    manifest.capabilities[id.slice(namespace.length + 1)] = withoutCredentials(definition, namespace, secrets);
    manifests.set(namespace, manifest);
  }
  return { manifests: [...manifests.values()], rules: sharedRules(catalog) };
}
