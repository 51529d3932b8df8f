import type { Summary } from "../../catalog/catalog.ts";
import { OPERATIONS } from "../../operations/index.ts";
import type { DefineCommand } from "../action.ts";
import { plainCommand } from "../operation-command.ts";

const { catalog } = OPERATIONS;

export const summariesView = async (summaries: Summary[]) =>
  (await import("../views/summaries.ts")).showSummaries(summaries);

export const search: DefineCommand = (command) => plainCommand(command, catalog.search, { view: summariesView });

export const list: DefineCommand = (command) => plainCommand(command, catalog.list, { view: summariesView });

export const inspect: DefineCommand = (command) =>
  plainCommand(command, catalog.inspect, {
    view: async (capability) => (await import("../views/capability.ts")).showCapability(capability),
  });
