import { userInfo } from "node:os";
import { resolve } from "node:path";
import type { Bound, Context } from "./api/context.ts";
import { Catalog } from "./catalog/catalog.ts";
import { toBehestError } from "./errors.ts";
import { Home, type HomeOptions } from "./home/home.ts";
import type { Actor } from "./plan/plan.ts";

export interface OpenOptions extends HomeOptions {
  /** Where plans are made and run. By default the process's working folder. */
  cwd?: string;
  /** Who the log says is acting. */
  actor?: Partial<Actor>;
}

type Operations = Record<string, (context: Context, ...args: unknown[]) => unknown>;

/** The one API. The CLI, the MCP and HTTP servers and the library all call this. */
export class Behest {
  readonly context: Context;

  readonly catalog = this.#bind(() => import("./api/catalog.ts"));
  readonly plans = this.#bind(() => import("./api/plans.ts"));
  readonly planner = this.#bind(() => import("./api/planner.ts"));
  readonly executor = this.#bind(() => import("./api/executor.ts"));
  readonly jobs = this.#bind(() => import("./api/jobs.ts"));
  readonly sources = this.#bind(() => import("./api/sources.ts"));
  readonly manifests = this.#bind(() => import("./api/manifests.ts"));
  readonly plugins = this.#bind(() => import("./api/plugins.ts"));
  readonly skills = this.#bind(() => import("./api/skills.ts"));
  readonly mcp = this.#bind(() => import("./api/mcp.ts"));
  readonly discovery = this.#bind(() => import("./api/discovery.ts"));
  readonly repairs = this.#bind(() => import("./api/repairs.ts"));
  readonly settings = this.#bind(() => import("./api/settings.ts"));
  readonly tokens = this.#bind(() => import("./api/tokens.ts"));
  readonly team = this.#bind(() => import("./api/team.ts"));
  readonly worker = this.#bind(() => import("./api/worker.ts"));

  readonly search = this.catalog.search;
  readonly list = this.catalog.list;
  readonly inspect = this.catalog.inspect;
  readonly ask = this.planner.ask;
  readonly plan = this.plans.create;
  readonly execute = this.executor.execute;
  readonly run = this.executor.run;

  constructor(context: Context) {
    this.context = context;
  }

  /** The same home, for another actor or folder. */
  as(changes: Partial<Pick<Context, "actor" | "cwd">>): Behest {
    return new Behest({ ...this.context, ...changes });
  }

  async close(): Promise<void> {
    this.context.home.db.close();
  }

  /** A module's operations, which load on first use and always see the home's files as they are now. */
  #bind<Module>(load: () => Promise<Module>): Bound<Module> {
    const call = async (name: string, args: unknown[]) => {
      try {
        await this.context.catalog.refresh();
        return await ((await load()) as Operations)[name]?.(this.context, ...args);
      } catch (error) {
        throw toBehestError(error);
      }
    };
    return new Proxy({} as Bound<Module>, {
      // Without this exception, awaiting the group would take it for a promise.
      get: (_, name: string) => (name === "then" ? undefined : (...args: unknown[]) => call(name, args)),
    });
  }
}

export async function open(options: OpenOptions = {}): Promise<Behest> {
  const home = new Home(options);
  const name = home.inherited.USER ?? userInfo().username;
  const actor: Actor = { name, surface: "library", agent: false, ...options.actor };
  const catalog = new Catalog(home);
  await catalog.refresh();
  const cwd = resolve(options.cwd ?? ".");
  return new Behest({ home, catalog, actor, cwd, root: cwd });
}
