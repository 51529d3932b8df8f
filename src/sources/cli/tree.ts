import { basename } from "node:path";
import { BehestError, messageOf } from "../../core/errors.ts";
import type { Env } from "../../home/home.ts";
import { findProgram } from "../../platform/programs.ts";
import type { Skipped } from "../source.ts";
import { figReader } from "./fig.ts";
import { blankPage, extendPage, type HelpPage, type HelpReader, type Subcommand } from "./page.ts";
import { Probe } from "./probe.ts";
import { programReader } from "./program.ts";

export interface TreeOptions {
  /** Prefers the program's Fig spec. */
  fig?: boolean;
  /** How long one help or completion call may take, in seconds. */
  timeout?: number;
}

/** Flags that only explain the program, and end it. */
const INFORMATION_FLAG = /^(help|version|(install|show)-completion)$/;

const namesOf = ({ subcommands }: HelpPage): string => subcommands.map(({ name }) => name).join();

/** A program's commands, each read when it is first wanted. */
export class CommandTree {
  /** What the commands are learnt from, such as "Cobra" or "help". */
  readonly method: string;
  readonly skipped: Skipped[] = [];
  readonly #read: HelpReader;
  readonly #probe?: Probe;
  readonly #pages = new Map<string, Promise<HelpPage>>();

  private constructor({ read, method }: { read: HelpReader; method: string }, probe?: Probe) {
    this.method = method;
    this.#read = read;
    this.#probe = probe;
  }

  static async open(program: string, env: Env, { fig, timeout = 20 }: TreeOptions): Promise<CommandTree> {
    const read = fig && figReader(basename(program));
    if (read) return new CommandTree({ read, method: "Fig" });
    const file = findProgram(program, env);
    if (!file)
      throw new BehestError("resource_not_found", `There is no program \`${program}\` to run.`, {
        suggestion: "Install it, or give the path of its executable file.",
      });
    const probe = new Probe(file, env, timeout);
    try {
      const tree = new CommandTree(await programReader(probe, file), probe);
      if (fig) tree.skipped.push({ what: "--fig", reason: "Fig has no spec for this program, so its help was read" });
      return tree;
    } catch (error) {
      await probe.close();
      if (error instanceof BehestError) throw error;
      throw new BehestError("integration_error", `Cannot read the help of ${program}: ${messageOf(error)}`, {
        suggestion: "Check that it answers --help by itself, or allow it longer with --timeout.",
      });
    }
  }

  page(path: string[]): Promise<HelpPage> {
    const key = path.join(" ");
    const page = this.#pages.get(key) ?? this.#load(path);
    this.#pages.set(key, page);
    return page;
  }

  async close(): Promise<void> {
    await this.#probe?.close();
  }

  async #load(path: string[]): Promise<HelpPage> {
    const parent = path.length ? await this.page(path.slice(0, -1)) : undefined;
    const entry: Partial<Subcommand> = parent?.subcommands.find(({ name }) => name === path.at(-1)) ?? {};
    let page = entry.page ?? (await this.#read(path));
    // A group that does not know the word may answer with its own help again.
    if (parent && page?.subcommands.length && namesOf(parent) === namesOf(withoutHelp(page))) page = undefined;
    if (!page)
      this.skipped.push({
        what: `the flags of ${path.join(" ")}`,
        reason: "it has no help that is known to be safe to ask for, so it takes only `args`",
      });
    page = withoutHelp(page ?? blankPage());
    if (parent?.flagsGoFirst) {
      const flags = parent.flags.filter(({ name }) => !INFORMATION_FLAG.test(name));
      page = extendPage(page, { flags: flags.map((flag) => ({ ...flag, above: (flag.above ?? 0) + 1 })) });
    }
    return { ...page, description: entry.description || page.description };
  }
}

function withoutHelp(page: HelpPage): HelpPage {
  const subcommands = page.subcommands.filter(({ name }) => name !== "help");
  return { ...page, subcommands, runnable: page.runnable || !subcommands.length };
}
