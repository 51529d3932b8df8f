import { createHash, randomBytes } from "node:crypto";
import type { Role } from "../plan/actor.ts";
import type { Database } from "./database.ts";

export interface ApiToken {
  /** A `code` is in a sign-in link, and is exchanged once for a browser's `session`. */
  kind: "token" | "code" | "session";
  name: string;
  role: Role;
  /** The one named plan that a webhook starts. */
  plan: string | null;
  created_at: string;
  expires_at: string | null;
  used_at: string | null;
}

const COLUMNS = "kind, name, role, plan, created_at, expires_at, used_at";
const LIVE = "(expires_at IS NULL OR expires_at > @now)";
/** A token's use is recorded at most this often. Otherwise every read would also be a write. */
const USE_PRECISION_MS = 60_000;

const now = () => new Date().toISOString();

/** The text is random and long, so a fast hash is enough. */
const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");

export const newSecret = (): string => `behest_${randomBytes(24).toString("hex")}`;

/** Creates a token and gives its text. Only the hash is stored. */
export function insertToken(
  db: Database,
  { kind, name, role, plan }: Pick<ApiToken, "kind" | "name" | "role"> & { plan?: string },
  lifetimeMs?: number,
): string {
  const text = newSecret();
  const expiry = lifetimeMs === undefined ? null : new Date(Date.now() + lifetimeMs).toISOString();
  db.run(`DELETE FROM tokens WHERE NOT ${LIVE}`, { now: now() });
  db.run(
    "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
    ...[hashOf(text), kind, name, role, plan ?? null, now(), expiry],
  );
  return text;
}

/** The token with this text, unless it has expired. */
export function useToken(db: Database, text: string): ApiToken | undefined {
  const key = { hash: hashOf(text), now: now() };
  const token = db.get<ApiToken>(`SELECT ${COLUMNS} FROM tokens WHERE hash = @hash AND ${LIVE}`, key);
  if (!token) return undefined;
  const wasJustUsed = token.used_at !== null && Date.now() - Date.parse(token.used_at) < USE_PRECISION_MS;
  if (!wasJustUsed) db.runIfPossible("UPDATE tokens SET used_at = @now WHERE hash = @hash", key);
  return token;
}

export const listTokens = (db: Database): ApiToken[] =>
  db.all(`SELECT ${COLUMNS} FROM tokens WHERE kind != 'code' AND ${LIVE} ORDER BY created_at`, { now: now() });

export const deleteToken = (db: Database, text: string, kind: ApiToken["kind"]): boolean =>
  db.run("DELETE FROM tokens WHERE hash = ? AND kind = ?", hashOf(text), kind) > 0;

export const deleteTokensNamed = (db: Database, name: string): number =>
  db.run("DELETE FROM tokens WHERE name = ?", name);
