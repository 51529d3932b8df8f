import { Argument, type Command, Option } from "commander";
import { own } from "../core/value.ts";
import type { Context } from "../operations/context.ts";
import type { OperationInput } from "../operations/inputs.ts";
import type { Operation } from "../operations/operation.ts";
import { action, type Cli, type View } from "./action.ts";
import { HELP_WORDING } from "./help-wording.ts";
import { collect, integer } from "./inputs.ts";

// Makes commands from the table of operations. An operation's `args` are the command's arguments, and its options are flags.

/** Flags with a syntax of their own, by the name of the input that each gives. Each is passed the input's description. */
type CustomFlags = Record<string, (description: string) => Option>;

type InputFor<Op> = Op extends { run(context: Context, input: infer Input): unknown } ? Input : never;
type ResultOf<Op> = Op extends { run(...args: never): Promise<infer Result> } ? Result : never;

const isOffered = ({ notIn }: OperationInput): boolean => !notIn?.includes("cli");

const kebabCase = (name: string): string => name.replace(/_|(?=[A-Z])/g, "-").toLowerCase();

const commaSeparated = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(",").flatMap((item) => item.trim() || []),
];

function toArgument({ name, label = name, joinedBy, presence, schema }: OperationInput): Argument {
  const word = joinedBy ? `${label}...` : label;
  return new Argument(presence === "plain" ? `<${word}>` : `[${word}]`, schema.description);
}

export function toOption({
  name,
  flag = kebabCase(name),
  label = flag,
  short,
  commas,
  schema,
}: OperationInput): Option {
  const { type, description = "", enum: choices, minimum } = schema;
  const flags = short ? `-${short}, --${flag}` : `--${flag}`;
  if (type === "boolean") return new Option(flags, description);
  const repeats = type === "array" && !commas;
  const option = new Option(`${flags} <${label}>`, repeats ? `${description}; repeat for more` : description);
  if (schema.default !== undefined) option.default(schema.default);
  if (choices) return option.choices(choices.map(String));
  if (type === "array") return option.argParser(commas ? commaSeparated : collect);
  if (type === "integer") return option.argParser((text) => (text === "0" && minimum === 0 ? 0 : integer(text)));
  return option;
}

/** Gives a command an operation's arguments and flags. Once it is parsed, the function that this returns reads them. */
export function declareInputs<Op extends Operation>(
  command: Command,
  { args = [], options = [] }: Op,
  customFlags: CustomFlags = {},
): () => InputFor<Op> {
  const reworded = (input: OperationInput): OperationInput => {
    const description = own(HELP_WORDING, `${command.name()} ${input.name}`);
    return description ? { ...input, schema: { ...input.schema, description } } : input;
  };
  const offeredArgs = args.filter(isOffered).map(reworded);
  for (const input of offeredArgs) command.addArgument(toArgument(input));
  const flags = options
    .filter(isOffered)
    .map(reworded)
    .map((input) => {
      const option = own(customFlags, input.name)?.(input.schema.description ?? "") ?? toOption(input);
      command.addOption(option);
      return { name: input.name, attribute: option.attributeName() };
    });
  return () => {
    const fromArgs = offeredArgs.map(({ name, joinedBy }, index) => {
      const given = command.processedArgs[index];
      return [name, joinedBy ? given.join(joinedBy) : given];
    });
    const fromFlags = flags.map(({ name, attribute }) => [name, command.getOptionValue(attribute)]);
    return Object.fromEntries([...fromArgs, ...fromFlags].filter(([, value]) => value !== undefined));
  };
}

interface PlainCommandOptions<Op> {
  /** How people see the result. By default it is a table. */
  view?: View<NonNullable<ResultOf<Op>>>;
  /** In place of the operation's own. */
  summary?: string;
  /** Inputs whose value follows from the command. */
  fixed?: Partial<InputFor<Op>>;
  customFlags?: CustomFlags;
}

/** Makes a command that only calls an operation and prints its result. */
export function plainCommand<Op extends Operation>(
  command: Command,
  operation: Op,
  options: PlainCommandOptions<Op> = {},
): Command {
  const { view, summary = operation.summary, fixed, customFlags } = options;
  const readInput = declareInputs(command.description(summary), operation, customFlags);
  const call = ({ behest }: Cli) => operation.run(behest.context, Object.assign({}, readInput(), fixed) as never);
  return command.action(action(call as (cli: Cli) => Promise<ResultOf<Op>>, view));
}
