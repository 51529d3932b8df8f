import { toBehestError } from "../core/errors.ts";
import { type Fields, mapValues } from "../core/value.ts";
import { type Requester, requireRole } from "../policy/roles.ts";
import type { Context } from "./context.ts";
import type { InputOf, TakesInputs } from "./inputs.ts";

export type HttpMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** One way to call an operation over HTTP. */
export interface HttpRoute {
  /** The method and the path, such as `GET /api/jobs/:id`. The other inputs come in the query or the body. */
  at: `${HttpMethod} /${string}`;
  /** The envelope's `command`, and the id in the OpenAPI document. By default the operation's own, as in `jobs.show`. */
  name?: string;
  summary?: string;
  /** What this route calls some of the inputs, by their own names. */
  rename?: Record<string, string>;
  /** Other names that callers reach for, with the name that each stands for. */
  aliases?: Record<string, string>;
  /** Inputs whose value follows from the route. */
  fixed?: Fields;
  /** The input that is made of the path's parameters, joined with dots. */
  pathAs?: string;
  /** An object input whose fields are sent beside the other inputs. */
  flatten?: string;
  /** Puts another form of the whole body into the declared one. */
  adapt?(body: Fields): Fields;
}

/** An operation as the table declares it. */
export interface Declaration extends TakesInputs {
  summary: string;
  /** The least role that may call it. */
  role: Requester["role"];
  http?: readonly HttpRoute[];
  /** It runs a job. Its handler also takes a `JobObserver`, and over HTTP the job may outlast the request. */
  startsJob?: true;
}

/** Keeps the names and types of the inputs as they are written, for the handler's and the library's types. */
export const operation = <const D extends Declaration>(declaration: D): D => declaration;

/** A declaration joined to its handler. */
export type Operation<Input = never, Result = unknown, D = Declaration> = D & {
  /** Checks the caller's role, takes in changes to the home, and calls the handler. */
  run(context: Context, input: Input): Promise<Result>;
};

type Handlers<Group> = { [Name in keyof Group]: (context: Context, input: InputOf<Group[Name]>) => unknown };

/** A handler's own input type, which can add what only the library can pass, such as a signal or a listener. */
type HandlerInput<Handler> = Handler extends (context: Context, input: infer Input) => unknown ? Input : never;
type HandlerResult<Handler> = Handler extends (...args: never) => infer Result ? Awaited<Result> : never;

type OperationGroup<Group, Module> = {
  [Name in keyof Group & keyof Module]: Operation<HandlerInput<Module[Name]>, HandlerResult<Module[Name]>, Group[Name]>;
};

function withDefaultValues({ args = [], options = [] }: Declaration, given: object): object {
  const input: Record<string, unknown> = { ...given };
  for (const { name, schema } of [...args, ...options])
    if (schema.default !== undefined) input[name] ??= schema.default;
  return input;
}

/** Joins a group's declarations to the module that has a handler of each name. The module loads on first use. */
export function withHandlers<Group extends Record<string, Declaration>, Module extends Handlers<Group>>(
  group: Group,
  loadHandlers: () => Promise<Module>,
): OperationGroup<Group, Module> {
  const operations = mapValues<Declaration, Operation<object>>(group, (declaration, name) => ({
    ...declaration,
    async run(context, input) {
      try {
        requireRole(context, declaration.role);
        await context.catalog.refresh();
        const handler = (await loadHandlers())[name] as (context: Context, input: object) => unknown;
        return await handler(context, withDefaultValues(declaration, input));
      } catch (error) {
        throw toBehestError(error);
      }
    },
  }));
  return operations as OperationGroup<Group, Module>;
}
