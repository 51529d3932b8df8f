import type { Catalog } from "../catalog/catalog.ts";
import { BehestError } from "../errors.ts";
import type { Home } from "../home/home.ts";
import type { Actor } from "../plan/plan.ts";

/** The first parameter of every operation: who acts, where, and on which home. */
export interface Context {
  home: Home;
  catalog: Catalog;
  actor: Actor;
  cwd: string;
  /** The folder that the home was opened in, which bounds an agent's paths whatever `cwd` it asks for. */
  root: string;
}

/** A module of operations as its callers see it: without the context, and asynchronous. */
export type Bound<Module> = {
  [Name in keyof Module]: Module[Name] extends (context: Context, ...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export function requirePerson({ actor }: Context, deed: string): void {
  if (actor.agent)
    throw new BehestError("denied", `An agent cannot ${deed}.`, { suggestion: "Ask a person to do it." });
}
