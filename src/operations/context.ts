import type { Catalog } from "../catalog/catalog.ts";
import type { Requester } from "../policy/roles.ts";
import { type IdKind, rememberLast } from "../store/ids.ts";

/** The first parameter of every handler: who acts, where, and on which home. */
export interface Context extends Requester {
  catalog: Catalog;
}

/** Makes this plan or job what `last` means in the folder. Only a person's own commands count. */
export function noteAsLast({ home, actor, cwd }: Context, kind: IdKind, id: string): void {
  if (actor.surface === "cli" && !actor.agent) rememberLast(home.db, kind, cwd, id);
}
