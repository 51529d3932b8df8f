import { toText, type Value } from "../core/value.ts";
import { references } from "../expression/template.ts";
import type { Capability, Lookup } from "../plan/capability.ts";

const originOf = (url: string): string => /^\w+:\/\/[^/?#]*/.exec(url)?.[0] ?? url;

/** The hosts, programs and secrets that a capability or its steps can use, each as a phrase such as "the host …". */
export function reachOf(capability: Capability, lookup: Lookup, seen = new Set<string>()): string[] {
  if (seen.has(capability.id)) return [];
  seen.add(capability.id);
  const { exec, http, mcp, builtin, steps = [] } = capability;
  const tokenUrl = http?.auth && "client_credentials" in http.auth ? http.auth.client_credentials.token_url : undefined;
  const urls = [http?.url, tokenUrl, mcp?.server.url].filter((url) => url !== undefined);
  const secrets = references([exec, http, mcp] as unknown as Value).filter(([root]) => root === "secrets");
  const direct = [
    ...urls.map((url) => `the host ${originOf(url)}`),
    exec && `the program ${toText(exec.argv[0])}`,
    mcp?.server.command && `the program ${[mcp.server.command, ...(mcp.server.args ?? [])].join(" ")}`,
    builtin && `the built-in ${builtin}`,
    ...secrets.map(([, name = "*"]) => `the secret ${name}`),
  ];
  const inner = steps.flatMap(({ use }) => (use && lookup(use)) || []).flatMap((used) => reachOf(used, lookup, seen));
  return [...new Set([...direct.filter((reach) => typeof reach === "string"), ...inner])];
}
