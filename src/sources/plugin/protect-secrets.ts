import { isFields, mapValues, type Value } from "../../core/value.ts";
import { hasExpression, references } from "../../expression/template.ts";
import { storeSecrets } from "../../home/dotenv.ts";
import type { Home } from "../../home/home.ts";
import type { CapabilityDefinition } from "../../plan/capability.ts";
import { namesCredential } from "../../secrets/credentials.ts";
import { SecretExtractor, toTemplate } from "../../secrets/extract.ts";
import type { Imported } from "../source.ts";

/** Why a capability may not be installed. A secret whose name is computed could be one of behest's own keys. */
function forbiddenSecretUse({ exec, http, mcp }: CapabilityDefinition, keys: string[]): string | undefined {
  const secrets = references([exec, http, mcp] as unknown as Value).filter(([root]) => root === "secrets");
  if (secrets.some(([, name]) => name === undefined)) return "it reads a secret that it does not name";
  const [, key] = secrets.find(([, name = ""]) => keys.includes(name)) ?? [];
  return key && `it reads ${key}, which is behest's own key`;
}

/**
 * Keeps behest's own keys from a plugin, and moves the credentials that are written in its headers and variables to
 * `.env`, so that plans, logs and agents do not see them.
 */
export function protectSecrets(home: Home, plugin: string, imported: Imported): Imported {
  const keys = home.ownKeys;
  const extractor = new SecretExtractor(home, `PLUGIN_${plugin}`);
  const withoutCredential = (value: Value, name: string): Value =>
    typeof value === "string" && namesCredential(name) && /\S{8}/.test(value) && !hasExpression(value)
      ? toTemplate(extractor.named(name, value))
      : value;
  const skipped = [...imported.skipped];
  const manifests = imported.manifests.flatMap((manifest) => {
    const all = Object.entries(manifest.capabilities);
    const refused = all.flatMap(([name, capability]) => {
      const reason = forbiddenSecretUse(capability, keys);
      return reason ? { name: capability.hidden ? name.replace(/\.[^.]*$/, "") : name, reason } : [];
    });
    skipped.push(...refused.map(({ name, reason }) => ({ what: `${manifest.namespace}.${name}`, reason })));
    // A refused plan takes its hidden capabilities with it.
    const kept = all.filter(([id, { hidden }]) =>
      refused.every(({ name }) => id !== name && !(hidden && id.startsWith(`${name}.`))),
    );
    for (const [, { exec, http, mcp }] of kept) {
      for (const fields of [exec?.env, http?.headers, http?.query, mcp?.server.env, mcp?.server.headers]) {
        if (isFields(fields)) Object.assign(fields, mapValues(fields, withoutCredential));
      }
    }
    return kept.length > 0 || manifest.passthrough ? { ...manifest, capabilities: Object.fromEntries(kept) } : [];
  });
  storeSecrets(home, extractor.secrets);
  return { manifests, skipped };
}
