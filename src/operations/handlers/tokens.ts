import { DURATION, milliseconds } from "../../core/duration.ts";
import { BehestError } from "../../core/errors.ts";
import { suggest } from "../../core/suggest.ts";
import { ROLES } from "../../plan/actor.ts";
import { deleteToken, deleteTokensNamed, insertToken, listTokens, useToken } from "../../store/tokens.ts";
import type { Context } from "../context.ts";
import { requireCapability } from "../find-capability.ts";
import type { TokensInputs } from "../table/tokens.ts";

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
export function create(context: Context, { name, ...options }: TokensInputs["create"]) {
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
  return listTokens(context.home.db).map(({ kind, ...token }) => token);
}

export function revoke(context: Context, { name }: TokensInputs["revoke"]): { name: string; revoked: number } {
  const revoked = deleteTokensNamed(context.home.db, name);
  if (revoked > 0) return { name, revoked };
  throw new BehestError("resource_not_found", `There is no token ${name}.`, {
    suggestion: "See `behest tokens list`.",
  });
}

/** A code that signs one browser in as the owner, once. */
export function invite(context: Context): string {
  return insertToken(context.home.db, { kind: "code", name: BROWSERS, role: "owner" }, milliseconds(CODE_LIFETIME));
}

/** Exchanges a code for a session's token. */
export function signIn({ home: { db } }: Context, { code }: TokensInputs["signIn"]): { token: string } {
  if (useToken(db, code) && deleteToken(db, code, "code"))
    return {
      token: insertToken(db, { kind: "session", name: BROWSERS, role: "owner" }, milliseconds(SESSION_LIFETIME)),
    };
  throw new BehestError("denied", "This sign-in link has been used or has expired.", {
    suggestion: "`behest serve status` prints a new one.",
  });
}

export const signOut = ({ home }: Context, { token }: TokensInputs["signOut"]) => ({
  signed_out: deleteToken(home.db, token, "session"),
});
