import { userInfo } from "node:os";
import { resolve } from "node:path";
import { Catalog } from "./catalog/catalog.ts";
import { mapValues } from "./core/value.ts";
import { Home, type HomeOptions } from "./home/home.ts";
import type { Context } from "./operations/context.ts";
import { OPERATIONS } from "./operations/index.ts";
import { type Methods, methodsOf } from "./operations/methods.ts";
import type { Operation } from "./operations/operation.ts";
import type { Actor } from "./plan/actor.ts";
import { roleOf } from "./policy/roles.ts";
import { rescanSkills } from "./sources/skills/rescan.ts";

export interface OpenOptions extends HomeOptions {
  /** Where plans are made and run. By default the process's working folder. */
  cwd?: string;
  /** Who the log says is acting. */
  actor?: Partial<Actor>;
}

type Groups = { [Name in keyof typeof OPERATIONS]: Methods<(typeof OPERATIONS)[Name]> };

/** The library. Each operation is a method in its group, and the commonest are also at the top. */
export interface Behest extends Groups {
  readonly context: Context;
  search: Groups["catalog"]["search"];
  list: Groups["catalog"]["list"];
  inspect: Groups["catalog"]["inspect"];
  run: Groups["catalog"]["run"];
  ask: Groups["planner"]["ask"];
  plan: Groups["plans"]["create"];
  execute: Groups["executor"]["execute"];
  /** The same home, for another actor or folder. Another actor has the role that is given with it, if any. */
  as(changes: Partial<Pick<Context, "actor" | "role" | "cwd">>): Behest;
  close(): Promise<void>;
}

function libraryFor(context: Context): Behest {
  const groups = mapValues<Record<string, Operation>, unknown>(OPERATIONS, (group) =>
    methodsOf(group, context),
  ) as Groups;
  const { search, list, inspect, run } = groups.catalog;
  return {
    ...groups,
    context,
    search,
    list,
    inspect,
    run,
    ask: groups.planner.ask,
    plan: groups.plans.create,
    execute: groups.executor.execute,
    as(changes) {
      const catalog = changes.cwd === undefined ? context.catalog : context.catalog.with({ folder: changes.cwd });
      const changed = { ...context, ...changes, catalog };
      const granted = changes.role ?? (changes.actor ? undefined : context.role);
      return libraryFor({ ...changed, role: roleOf(changed.actor, granted) });
    },
    async close() {
      context.catalog.close();
      context.home.db.close();
    },
  };
}

export async function open(options: OpenOptions = {}): Promise<Behest> {
  const home = new Home(options);
  const name = home.inherited.USER ?? userInfo().username;
  const actor: Actor = { name, surface: "library", agent: false, ...options.actor };
  const cwd = resolve(options.cwd ?? ".");
  const catalog = new Catalog(home, { rescan: rescanSkills, folder: cwd });
  await catalog.refresh();
  return libraryFor({ home, catalog, actor, role: roleOf(actor), cwd, root: cwd });
}
