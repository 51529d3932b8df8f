import { count, flag, type InputsOf, text, texts } from "../inputs.ts";
import { operation } from "../operation.ts";

const program = text("program", "a name on PATH, or a path");

const readingOptions = [
  text("name", "the namespace of its capabilities (default: the program's name)", { label: "namespace" }),
  flag("fig", "read the program's Fig spec, if it has one"),
  count("timeout", "how long one help call may take (default: 20)", { label: "seconds" }),
] as const;

const selectingOptions = [
  texts("include", 'only these, with all below them, as in "issue,pr list"', { label: "commands", commas: true }),
  count("maxDepth", "how many levels of subcommands to read (default: 4)", { label: "n" }),
] as const;

export const discoveryOperations = {
  cli: operation({
    summary: "Turn a program's commands into capabilities, running only its help and completion",
    role: "owner",
    args: [program],
    options: [
      ...readingOptions,
      text("output", "write the manifest to a file, and add nothing", { label: "file", short: "o" }),
      flag("force", "replace that file even if it was edited"),
      ...selectingOptions,
    ],
  }),
  manifest: operation({
    summary: "Give a program's commands as the text of a manifest, and store nothing",
    role: "owner",
    args: [program],
    options: [...readingOptions, ...selectingOptions],
  }),
  browse: operation({
    summary: "Open a program's commands to read on demand, with the options that it was last added with",
    role: "owner",
    args: [program],
    options: readingOptions,
  }),
};

export type DiscoveryInputs = InputsOf<typeof discoveryOperations>;
