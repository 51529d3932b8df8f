// Turns operations into the library's methods. A method takes the operation's `args` in order, and then its options.

import { mapValues } from "../core/value.ts";
import type { Context } from "./context.ts";
import type { OperationInput } from "./inputs.ts";
import type { Operation } from "./operation.ts";

type ArgsOf<D> = D extends { args: infer Args } ? Args : [];

/** The parameters for these `args`, followed by one for all that is left of the input. */
type MethodParameters<Args, Input> = Args extends readonly [infer First extends OperationInput, ...infer Rest]
  ? First["presence"] extends "plain"
    ? [Input[First["name"] & keyof Input], ...MethodParameters<Rest, Omit<Input, First["name"]>>]
    : Partial<[Input[First["name"] & keyof Input], ...MethodParameters<Rest, Omit<Input, First["name"]>>]>
  : [Partial<Input>?];

type Method<Op> = Op extends { run(context: Context, input: infer Input): infer Result }
  ? (...parameters: MethodParameters<ArgsOf<Op>, Input>) => Result
  : never;

export type Methods<Group> = { [Name in keyof Group]: Method<Group[Name]> };

export function methodsOf<Group extends Record<string, Operation>>(group: Group, context: Context): Methods<Group> {
  const methods = mapValues<Operation, unknown>(group, ({ args = [], run }) => (...parameters: unknown[]) => {
    const named = Object.fromEntries(args.map(({ name }, index) => [name, parameters[index]]));
    const options = parameters[args.length] as object | undefined;
    return run(context, { ...options, ...named } as never);
  });
  return methods as Methods<Group>;
}
