// Which proxy, if any, a request goes through. The variables are read as curl reads them.

import type { Agent } from "node:http";
import { BlockList, isIP } from "node:net";
import { BehestError } from "../../core/errors.ts";
import type { Home } from "../../home/home.ts";

export type Variables = Pick<Home, "variable">;

/** A proxy's own loopback is not this machine's. */
const NEVER_PROXIED = "localhost,127.0.0.0/8,::1,0.0.0.0";

const eitherCase = (home: Variables, name: string) => home.variable(name.toLowerCase()) ?? home.variable(name);
const withoutBrackets = (host: string) => host.replace(/^\[(.*)\]$/, "$1");
const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** An entry is `*`, an address, a range such as 10.0.0.0/8, or a name, which also stands for the names under it. */
function covers(entry: string, host: string): boolean {
  if (entry === "*") return true;
  if (!isIP(host)) return `.${host}`.endsWith(`.${entry.replace(/^\*?\./, "")}`);
  const [address = "", bits] = withoutBrackets(entry).split("/");
  const allBits = isIP(address) === 6 ? 128 : 32;
  const prefix = bits ? Number(bits) : allBits;
  if (!isIP(address) || !Number.isInteger(prefix) || prefix < 0 || prefix > allBits) return false;
  const range = new BlockList();
  range.addSubnet(address, prefix, familyOf(address));
  return range.check(host, familyOf(host));
}

function isExempt(url: URL, list: string): boolean {
  const host = withoutBrackets(url.hostname).replace(/\.$/, "");
  const port = `:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
  const entries = list.toLowerCase().match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => covers(entry.endsWith(port) ? entry.slice(0, -port.length) : entry, host));
}

export function proxyFor(url: URL, home: Variables): URL | undefined {
  const name = [url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY", "ALL_PROXY"].find((candidate) =>
    eitherCase(home, candidate),
  );
  if (!name || isExempt(url, `${NEVER_PROXIED},${eitherCase(home, "NO_PROXY") ?? ""}`)) return undefined;
  const written = eitherCase(home, name) as string;
  const address = written.includes("://") ? written : `http://${written}`;
  if (URL.canParse(address) && /^https?:/i.test(address)) return new URL(address);
  // The value is not shown, as it may hold a password.
  throw new BehestError("config_error", `${name} is not the address of an HTTP proxy.`, {
    suggestion: `Give one such as http://proxy.example.com:3128, or list ${url.hostname} in NO_PROXY. SOCKS is not supported.`,
  });
}

/** An HTTPS request goes through a tunnel, so the proxy sees only its host. */
export async function agentThrough(proxy: URL, url: URL, keepAlive: boolean): Promise<Agent> {
  if (url.protocol === "https:") return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { keepAlive });
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { keepAlive });
}
