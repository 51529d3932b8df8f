import { type InputsOf, optional, text, texts } from "../inputs.ts";
import { operation } from "../operation.ts";

const registry = text("registry", "the path or URL of an index, in place of the one in the settings", {
  label: "index",
});

const originOptions = [
  registry,
  text("git", "a repository; the path is then inside it", { label: "url" }),
  text("ref", "its branch, tag or commit"),
] as const;

const nameOrAll = optional(text("name", "by default, all"));
const tags = (description: string) => texts("tags", description, { label: "a,b", commas: true });

export const pluginsOperations = {
  install: operation({
    summary: "Install behest, supercli, xcli, Uni-CLI, Airlock or superskills files; none of their code runs",
    role: "owner",
    args: [
      optional(text("target", "a file, a whole folder, or a name from `plugins explore`", { label: "path-or-name" })),
    ],
    options: originOptions,
  }),
  list: operation({ summary: "List the plugins that are installed", role: "viewer" }),
  explore: operation({
    summary: "List the plugins in the index",
    role: "viewer",
    args: [optional(text("words", "", { joinedBy: " " }))],
    options: [registry, tags("only those with one of these tags")],
  }),
  show: operation({
    summary: "Show what a plugin offers, starts, reaches and reads",
    role: "viewer",
    args: [text("name", "installed, or in the index")],
    options: [registry],
  }),
  doctor: operation({
    summary: "Check that plugins have the programs, secrets and folders that they need",
    role: "viewer",
    args: [nameOrAll],
  }),
  update: operation({
    summary: "Read plugins again from where they came; one that fails keeps what it had",
    role: "owner",
    args: [nameOrAll],
  }),
  remove: operation({ summary: "Remove a plugin and its capabilities", role: "owner", args: [text("name")] }),
  publish: operation({
    summary: "Check a plugin, and enter it in an index file",
    role: "owner",
    args: [optional(text("target", "", { label: "path" }))],
    options: [...originOptions, tags("words to find it by")],
  }),
};

export type PluginsInputs = InputsOf<typeof pluginsOperations>;
