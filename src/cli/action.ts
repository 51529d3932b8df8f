import type { Command } from "commander";
import { type Behest, open } from "../behest.ts";
import { type Output, present } from "./output.ts";
import { notice } from "./views/text.ts";

/** What a command's handler works with. */
export interface Cli {
  behest: Behest;
  /** Results are for a person, not a program. */
  human: boolean;
  /** A person is there to answer a prompt. */
  interactive: boolean;
  /** Fields to add to the envelope, such as `job_id`. */
  envelope: Output["envelope"];
  tips: Output["tips"];
}

/** How people see a result. It returns text that is safe to print: see `views/text.ts`. */
export type View<Data> = (data: Data, cli: Cli) => string | Promise<string>;

/**
 * Makes a commander action: opens the home, runs the handler, and prints its result as an envelope or through `view`
 * (by default as a table). A handler that returns nothing has printed for itself. An error's `data` is in the envelope.
 */
export function action<Args extends unknown[], Data>(
  handler: (cli: Cli, ...args: Args) => Promise<Data>,
  view?: View<NonNullable<Data>>,
) {
  return async function (this: Command, ...args: unknown[]): Promise<void> {
    let cli: Cli | undefined;
    await present<Data>(this, view && ((data) => view(data, cli as Cli)), async (output) => {
      const behest = await open({ cwd: this.optsWithGlobals().cwd, actor: { surface: "cli" }, onNotice: notice });
      cli = { ...output, behest, interactive: output.human && Boolean(process.stdin.isTTY && process.stderr.isTTY) };
      return handler(cli, ...(args as Args));
    });
    await cli?.behest.close();
  };
}

/** Gives a top-level command its arguments, flags and action. `all` is for the few that need to know of the others. */
export type DefineCommand = (command: Command, all: CommandTable) => void;

/** Each top-level command's heading in the help, its summary, and how to load its definition. */
export type CommandTable = Record<string, [group: string, summary: string, load: () => Promise<DefineCommand>]>;

/** The folder that `--cwd` named, if it was given. */
export const chosenFolder = ({ behest }: Cli, command: Command): string | undefined =>
  command.optsWithGlobals().cwd && behest.context.cwd;
