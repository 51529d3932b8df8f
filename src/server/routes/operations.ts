// Makes the HTTP routes from the table of operations.

import { type Fields, mapValues, own, type Value } from "../../core/value.ts";
import type { JobObserver } from "../../engine/launch.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { OperationInput } from "../../operations/inputs.ts";
import type { HttpRoute, Operation } from "../../operations/operation.ts";
import type { Input, Inputs } from "../../plan/inputs.ts";
import { toInputs } from "../input.ts";
import { partsOf, type Route, runJob } from "../route.ts";
import type { JobStarter } from "../running-jobs.ts";
import { SPECIAL_ANSWERS } from "./special-answers.ts";

const WAIT: Input = {
  type: "number",
  minimum: 0,
  maximum: 3600,
  default: 30,
  description: "seconds to wait for the job; one that is still running then is answered with 202, and goes on",
};

/** The inputs of an operation that a route offers, under the names that they have there. */
function routeInputs(operation: Operation, route: HttpRoute): Inputs {
  const isOffered = ({ name, notIn }: OperationInput) => !notIn?.includes("http") && name !== route.pathAs;
  const offered = toInputs({ args: operation.args?.filter(isOffered), options: operation.options?.filter(isOffered) });
  const inputs: Inputs = {};
  for (const [name, input] of Object.entries(offered)) {
    if (name !== route.flatten) inputs[own(route.rename, name) ?? name] = input;
    else
      Object.assign(
        inputs,
        mapValues(input.properties ?? {}, (field) => ({ ...field, optional: true })),
      );
  }
  for (const name of partsOf(route).parameters) inputs[name] = { type: "string", ...inputs[name], optional: false };
  return operation.startsJob ? { ...inputs, wait: WAIT } : inputs;
}

/** What a request gave, as the operation's own input. It takes back what `routeInputs` did to the names. */
function operationInput(operation: Operation, route: HttpRoute, given: Fields): Fields {
  const input: Fields = { ...given, ...route.fixed };
  const take = (name: string): Value | undefined => {
    const value = input[name];
    delete input[name];
    return value;
  };
  const takeAll = (names: string[]) => names.filter((name) => name in input).map((name) => [name, take(name)]);
  for (const [name, routeName] of Object.entries(route.rename ?? {})) {
    const value = take(routeName);
    if (value !== undefined) input[name] = value;
  }
  if (route.pathAs) input[route.pathAs] = partsOf(route).parameters.map(take).join(".");
  if (route.flatten) {
    const fieldNames = Object.keys(toInputs(operation)[route.flatten]?.properties ?? {});
    input[route.flatten] = Object.fromEntries(takeAll(fieldNames));
  }
  return input;
}

function toRoute(operationName: string, operation: Operation, route: HttpRoute): Route {
  const { at, name = operationName, summary = operation.summary, aliases, adapt } = route;
  const special = SPECIAL_ANSWERS.get(operation);
  return {
    name,
    at,
    summary,
    role: operation.role,
    inputs: routeInputs(operation, route),
    aliases,
    adapt,
    gives: special?.gives,
    handle(call, { wait, ...given }) {
      // The request has been checked against the operation's declared inputs, from which its type comes.
      const input = operationInput(operation, route, given);
      if (special) return special.answer(call, input as never, wait as number);
      const run = (observer?: JobObserver) => operation.run(call.behest.context, { ...input, ...observer } as never);
      return operation.startsJob ? runJob(call, wait as number, run as JobStarter) : run();
    },
  };
}

export const operationRoutes: Route[] = Object.entries(OPERATIONS).flatMap(([groupName, group]) =>
  Object.entries<Operation>(group).flatMap(([name, operation]) =>
    (operation.http ?? []).map((route) => toRoute(`${groupName}.${name}`, operation, route)),
  ),
);
