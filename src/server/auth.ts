import { createHash, timingSafeEqual } from "node:crypto";
import { existsSync } from "node:fs";
import type { Behest } from "../behest.ts";
import { readText, writePrivate } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import type { Actor, Role } from "../plan/actor.ts";
import { newSecret, useToken } from "../store/tokens.ts";

export interface Caller {
  actor: Actor;
  role: Role | "anyone";
  /** The named plan that a webhook starts. */
  plan?: string;
}

export const ANONYMOUS: Caller = { role: "anyone", actor: { name: "anyone", surface: "http", agent: true } };

export const tokenFile = (home: Home): string => home.file("server", "token");

/** `BEHEST_TOKEN`, or else one that is made once and kept in the home. */
export function ownerToken(home: Home): string {
  const given = home.variable("BEHEST_TOKEN")?.trim();
  const kept = given || (existsSync(tokenFile(home)) && readText(tokenFile(home)).trim());
  if (kept) return kept;
  writePrivate(tokenFile(home), `${newSecret()}\n`);
  return ownerToken(home);
}

export const bearerOf = (header: string | undefined): string | undefined => /^Bearer +(.+)$/i.exec(header ?? "")?.[1];

const digest = (text: string) => createHash("sha256").update(text).digest();

/** Looks the token up anew for each request, so that a revoked one stops at once. */
export function identify({ context: { home, actor } }: Behest, text: string | undefined): Caller {
  if (!text) return ANONYMOUS;
  if (timingSafeEqual(digest(text), digest(ownerToken(home))))
    return { role: "owner", actor: { name: actor.name, surface: "http", agent: false } };
  const token = useToken(home.db, text);
  if (!token || token.kind === "code") return ANONYMOUS;
  const { kind, name, role, plan } = token;
  if (kind === "session") return { role, actor: { name: actor.name, surface: "dashboard", agent: false } };
  const surface = role === "webhook" ? "webhook" : "http";
  return { role, plan: plan ?? undefined, actor: { name, surface, agent: role === "agent" || role === "webhook" } };
}

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

/**
 * The header, if any, which shows that a request comes from another site's page. A site that points its own name at
 * this machine (DNS rebinding) gives itself away in Host, and any other site in Origin.
 * A loopback name may have any port, as it does through an SSH tunnel.
 */
export function foreignHeader(headers: { host?: string; origin?: string }, addresses: string[]): string | undefined {
  const { host = "", origin } = headers;
  const own = addresses.map((address) => new URL(address));
  const name = host.toLowerCase().replace(/:\d+$/, "");
  if (!LOOPBACK.includes(name) && !own.some(({ hostname }) => hostname === name)) return "Host";
  if (origin === undefined || origin === `http://${host}` || own.some((url) => url.origin === origin)) return undefined;
  return "Origin";
}
