import type { Summary } from "../../catalog/catalog.ts";
import { action } from "../action.ts";
import { integer } from "../inputs.ts";
import type { Define } from "./index.ts";

export const summariesView = async (summaries: Summary[]) =>
  (await import("../views/summaries.ts")).showSummaries(summaries);

export const search: Define = (command) =>
  command
    .argument("<words...>", "what you want to do")
    .option("--limit <n>", "how many to show", integer, 10)
    .option("--namespace <name>", "look only here")
    .action(
      action(
        ({ behest }, words: string[], options: { limit: number; namespace?: string }) =>
          behest.search(words.join(" "), options),
        summariesView,
      ),
    );

export const list: Define = (command) =>
  command
    .argument("[namespace...]", "a namespace, or a path in one")
    .action(action(({ behest }, path: string[]) => behest.list(path.join(".")), summariesView));

export const inspect: Define = (command) =>
  command.argument("<id...>", "such as git.log").action(
    action(
      ({ behest }, id: string[]) => behest.inspect(id.join(".")),
      async (capability) => (await import("../views/capability.ts")).showCapability(capability),
    ),
  );
