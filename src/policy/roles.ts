import { BehestError } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import type { Actor, Role } from "../plan/actor.ts";
import type { Lookup } from "../plan/capability.ts";

/** Whoever asks for something, and where. Every decision in this folder is about one. */
export interface Requester {
  home: Home;
  catalog: { get: Lookup };
  actor: Actor;
  role: Role | "anyone";
  /** Where the requester works. An agent may have chosen it. */
  cwd: string;
  /** The folder that the home was opened in, which bounds an agent's paths whatever `cwd` it asks for. */
  root: string;
}

/** The roles whose operations each role may call. */
const INCLUDES: Record<Requester["role"], Requester["role"][]> = {
  anyone: ["anyone"],
  webhook: ["anyone", "webhook"],
  viewer: ["anyone", "viewer"],
  agent: ["anyone", "viewer", "agent"],
  owner: ["anyone", "viewer", "agent", "owner"],
};

/** The role that an actor has, given its token's. Without a token it is the owner's, but an agent is never the owner. */
export const roleOf = (actor: Actor, granted: Requester["role"] = "owner"): Requester["role"] =>
  actor.agent && granted === "owner" ? "agent" : granted;

export const hasRole = (role: Requester["role"], needed: Requester["role"]): boolean => INCLUDES[role].includes(needed);

export function requireRole({ role }: Pick<Requester, "role">, needed: Requester["role"]): void {
  if (hasRole(role, needed)) return;
  if (role === "agent" && needed === "owner") {
    throw new BehestError("denied", "An agent cannot do this: it needs the role owner.", {
      suggestion: "Ask a person to do it.",
    });
  }
  throw new BehestError("denied", `This needs the role ${needed}, and the token's is ${role}.`, {
    suggestion: "Ask the server's owner.",
  });
}

/**
 * Whether the actor is a person working on this machine, and not an agent or a caller of the server. Only such a person
 * has behest read a plan file, or sees the credentials that are written in a definition.
 */
export const isLocalPerson = ({ agent, surface }: Actor): boolean =>
  !agent && (surface === "cli" || surface === "library");

/** A definition or a setting as the requester may see it. `namespace` names the secrets that stand in for credentials. */
export async function visibleTo<T>({ actor, home }: Requester, value: T, namespace: string): Promise<T> {
  if (isLocalPerson(actor)) return value;
  const [{ scrubCredentials }, { Secrets }] = await Promise.all([
    import("../secrets/scrub.ts"),
    import("../secrets/secrets.ts"),
  ]);
  return scrubCredentials(value, namespace, new Secrets(home));
}
