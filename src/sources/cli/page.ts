// What discovery learns about one command, whether from its help, its completion or a Fig spec.

/** A flag's value or an operand. */
export interface HelpParameter {
  name: string;
  description?: string;
  type: "string" | "integer" | "number" | "boolean";
  choices?: string[];
  many?: boolean;
  required?: boolean;
  isPath?: boolean;
}

export interface Flag extends HelpParameter {
  /** Each way to write it, with its dashes. The last is the one that a call uses. */
  spellings: string[];
  /** The value must follow `=`. */
  joined?: boolean;
  /** It can stand without its value. */
  bare?: boolean;
  /** It takes this many values at once, as in `--size W H`. */
  arity?: number;
  /** It belongs to the group this many levels up, and goes right after that group's name. */
  above?: number;
}

export interface Operand extends HelpParameter {
  /** It follows `--`. */
  afterDashes?: boolean;
}

export interface Subcommand {
  name: string;
  description: string;
  /** Its own page, if its parent's help describes it fully. The program is then not asked for its help. */
  page?: HelpPage;
}

/** What is known of one command of a program. */
export interface HelpPage {
  description: string;
  flags: Flag[];
  operands: Operand[];
  subcommands: Subcommand[];
  /** It does something without a subcommand. */
  runnable: boolean;
  dangerous?: boolean;
  /** Its flags also apply to its subcommands, but only if they come before the subcommand's name. */
  flagsGoFirst?: boolean;
}

/** Gives the page of the command at a path, or nothing if it has no help that can be asked for safely. */
export type HelpReader = (path: string[]) => Promise<HelpPage | undefined>;

export const anyOperands = (description = "The arguments, as the program takes them"): Operand => ({
  name: "args",
  description,
  type: "string",
  many: true,
});

/** The page of a command of which only the name is known. */
export const blankPage = (): HelpPage => ({
  description: "",
  flags: [],
  operands: [anyOperands()],
  subcommands: [],
  runnable: true,
});

/** For programs whose usage lines are loose, such as git and npm. They leave operands out, or show an optional one as required. */
export function withOptionalOperand(page: HelpPage): HelpPage {
  const [only = anyOperands(), ...others] = page.operands;
  return others.length ? page : { ...page, operands: [{ ...only, required: false }] };
}

export const isCommandName = (word: string): boolean => /^[a-z\d][\w:-]{0,63}$/i.test(word);

export const isFlagName = (word: string): boolean => /^--?[a-z\d][\w.-]{0,63}$/i.test(word);

export function newFlag(spellings: string[], details: Partial<Flag> = {}): Flag {
  const longest = spellings.find((spelling) => spelling.length > 2) ?? spellings[0] ?? "";
  return {
    name: longest.replace(/^--?/, ""),
    type: "boolean",
    ...details,
    spellings: [...spellings.filter((spelling) => spelling !== longest), longest],
  };
}

/** Leaves out each flag whose spelling an earlier flag already has. */
export function distinctFlags(flags: Flag[]): Flag[] {
  const seen = new Set<string>();
  return flags.filter(({ spellings }) => {
    if (seen.has(spellings.at(-1) as string)) return false;
    for (const spelling of spellings) seen.add(spelling);
    return true;
  });
}

export function distinctSubcommands(subcommands: Subcommand[]): Subcommand[] {
  const seen = new Set<string>();
  return subcommands.filter(({ name }) => {
    const isNew = isCommandName(name) && !seen.has(name);
    seen.add(name);
    return isNew;
  });
}

/** Adds the subcommands and flags that another source knows. */
export const extendPage = (page: HelpPage, { flags = [], subcommands = [] }: Partial<HelpPage>): HelpPage => ({
  ...page,
  flags: distinctFlags([...page.flags, ...flags]),
  subcommands: distinctSubcommands([...page.subcommands, ...subcommands]),
});
