import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { BehestError } from "../../core/errors.ts";
import { commandToAdd } from "../../home/installation.ts";
import {
  distinctFlags,
  distinctSubcommands,
  type Flag,
  type HelpParameter,
  type HelpReader,
  isFlagName,
  newFlag,
  type Operand,
} from "./page.ts";

type OneOrMany<T> = T | T[] | undefined;

interface FigArgument {
  name?: string;
  description?: string;
  isOptional?: boolean;
  isVariadic?: boolean;
  template?: OneOrMany<string>;
}

interface Option {
  name: OneOrMany<string>;
  description?: string;
  args?: OneOrMany<FigArgument>;
  isRequired?: boolean;
  isRepeatable?: boolean | number;
  isPersistent?: boolean;
  requiresSeparator?: boolean | string;
  requiresEquals?: boolean;
}

interface FigSpec {
  name: OneOrMany<string>;
  description?: string;
  subcommands?: FigSpec[];
  options?: Option[];
  args?: OneOrMany<FigArgument>;
  loadSpec?: unknown;
  hidden?: boolean;
  isDangerous?: boolean;
}

const load = createRequire(import.meta.url);
const PACKAGE = "@withfig/autocomplete";

const all = <T>(value: OneOrMany<T>): T[] => (value === undefined ? [] : Array.isArray(value) ? value : [value]);

/** A spec may put a short alias first. */
const nameOf = ({ name }: FigSpec): string => all(name).find(({ length }) => length > 1) ?? "";

function specFolder(): string {
  try {
    return dirname(load.resolve(PACKAGE));
  } catch {
    throw new BehestError("config_error", `--fig needs the optional package ${PACKAGE}, which is not installed.`, {
      suggestion: `Run \`${commandToAdd([PACKAGE])}\`, or leave out --fig.`,
    });
  }
}

/** Specs that are functions would run the program to learn its version, so only plain ones are taken. */
function loadSpec(name: unknown): FigSpec | undefined {
  const file = join(specFolder(), `${name}.js`);
  if (typeof name !== "string" || !existsSync(file)) return undefined;
  const spec = load(file).default;
  return typeof spec === "object" && !Array.isArray(spec) ? spec : undefined;
}

// Fig's `suggestions` are hints and not the whole of what is allowed, so they make no enum.
const typeOfArgument = ({ template }: FigArgument): Omit<HelpParameter, "name"> => ({
  type: "string",
  isPath: all(template).some((kind) => kind === "filepaths" || kind === "folders"),
});

function toFlags(option: Option): Flag[] {
  const spellings = all(option.name)
    .map((name) => name.replace(/=$/, ""))
    .filter(isFlagName);
  const [value] = all(option.args);
  if (!spellings.length) return [];
  const joined = Boolean(option.requiresSeparator || option.requiresEquals);
  const details = value && {
    ...typeOfArgument(value),
    many: Boolean(option.isRepeatable),
    required: option.isRequired,
    bare: value.isOptional,
    joined,
  };
  return [newFlag(spellings, { ...details, description: option.description })];
}

const toOperand = (argument: FigArgument): Operand => ({
  ...typeOfArgument(argument),
  name: argument.name?.toLowerCase() || "args",
  description: argument.description,
  required: !argument.isOptional,
  many: argument.isVariadic,
});

/** Reads a program's Fig spec, if there is one, and never runs the program or the spec's generators. */
export function figReader(program: string): HelpReader | undefined {
  const root = loadSpec(program);
  if (!root) return undefined;
  return async (path) => {
    let spec = root;
    const inherited: Option[] = [];
    for (const name of path) {
      inherited.push(...(spec.options ?? []).filter(({ isPersistent }) => isPersistent));
      const child = spec.subcommands?.find((candidate) => nameOf(candidate) === name);
      if (!child) return undefined;
      spec = { ...child, ...loadSpec(child.loadSpec) };
    }
    const subcommands = (spec.subcommands ?? []).filter(({ hidden }) => !hidden);
    return {
      description: spec.description ?? "",
      flags: distinctFlags([...(spec.options ?? []), ...inherited].flatMap(toFlags)),
      operands: all(spec.args).map(toOperand),
      subcommands: distinctSubcommands(
        subcommands.map((child) => ({ name: nameOf(child), description: child.description ?? "" })),
      ),
      runnable: !subcommands.length || (path.length > 0 && spec.args !== undefined),
      dangerous: spec.isDangerous,
    };
  };
}
