import { BehestError } from "../errors.ts";
import { suggest } from "../expression/suggest.ts";
import { DURATION, milliseconds } from "../plan/duration.ts";
import {
  deleteToken,
  deleteTokensNamed,
  insertToken,
  listTokens,
  ROLES,
  type Role,
  useToken,
} from "../store/tokens.ts";
import { type Context, requirePerson } from "./context.ts";
import { requireCapability } from "./lookup.ts";

export interface TokenOptions {
  /** By default `agent`, or `webhook` when there is a plan. */
  role?: Role;
  /** The named plan that a webhook starts. */
  plan?: string;
  /** A span such as `30d`. */
  expires?: string;
}

/** The name of every signed-in browser, so that one `revoke` signs them all out. */
const BROWSERS = "dashboard";
const CODE_LIFETIME = "10m";
const SESSION_LIFETIME = "7d";
const LONGEST_LIFETIME = "3650d";

const wrong = (message: string, suggestion: string) => new BehestError("invalid_argument", message, { suggestion });

function lifetimeOf(expires: string): number {
  const span = DURATION.test(expires) ? milliseconds(expires) : 0;
  if (span > 0 && span <= milliseconds(LONGEST_LIFETIME)) return span;
  throw wrong(`Cannot use ${expires} as a token's lifetime.`, "Give a span such as 12h or 30d, of ten years at most.");
}

/** The token's text is in the result and nowhere else. */
export function create(context: Context, name: string, options: TokenOptions = {}) {
  requirePerson(context, "create a token");
  const { home, catalog, actor } = context;
  const { role = options.plan ? "webhook" : "agent", expires } = options;
  if (!/^\w[\w.@-]{0,63}$/.test(name)) throw wrong(`\`${name}\` is not a name.`, "Use letters, digits, _, -, . and @.");
  if (!ROLES.includes(role)) throw wrong(`There is no role ${role}.`, suggest(role, [...ROLES]));
  if ((role === "webhook") !== (options.plan !== undefined))
    throw wrong("A webhook's token names a plan, and no other does.", "Give either --role or --plan NAME.");
  const plan = options.plan && requireCapability(catalog, options.plan.replace(/^(workflow\.)?/, "workflow.")).id;
  const lifetime = expires === undefined ? undefined : lifetimeOf(expires);

  return home.db.transaction(() => {
    // The log knows an actor by name, and an agent's name decides which jobs are its own.
    if ([BROWSERS, actor.name, ...listTokens(home.db).map((token) => token.name)].includes(name))
      throw wrong(`The name ${name} is taken.`, "Choose another, or revoke that token first.");
    return { name, role, plan, token: insertToken(home.db, { kind: "token", name, role, plan }, lifetime) };
  });
}

export function list(context: Context) {
  requirePerson(context, "list tokens");
  return listTokens(context.home.db).map(({ kind, ...token }) => token);
}

export function revoke(context: Context, name: string): { name: string; revoked: number } {
  requirePerson(context, "revoke a token");
  const revoked = deleteTokensNamed(context.home.db, name);
  if (revoked > 0) return { name, revoked };
  throw new BehestError("resource_not_found", `There is no token ${name}.`, {
    suggestion: "See `behest tokens list`.",
  });
}

/** A code that signs one browser in as the owner, once. */
export function invite(context: Context): string {
  requirePerson(context, "sign a browser in");
  return insertToken(context.home.db, { kind: "code", name: BROWSERS, role: "owner" }, milliseconds(CODE_LIFETIME));
}

/** Exchanges a code for a session's token. */
export function signIn({ home: { db } }: Context, code: string): { token: string } {
  if (useToken(db, code) && deleteToken(db, code, "code"))
    return {
      token: insertToken(db, { kind: "session", name: BROWSERS, role: "owner" }, milliseconds(SESSION_LIFETIME)),
    };
  throw new BehestError("denied", "This sign-in link has been used or has expired.", {
    suggestion: "`behest serve status` prints a new one.",
  });
}

export const signOut = ({ home }: Context, token: string) => ({ signed_out: deleteToken(home.db, token, "session") });
