import { homedir } from "node:os";
import { basename } from "node:path";
import { z } from "zod";
import { escapeTemplate } from "../../../expression/template.ts";
import { mapValues, own, toJson } from "../../../expression/value.ts";
import type { Exec, Inputs } from "../../../plan/capability.ts";

export const runnerShape = z.object({
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  optionalArgs: z.array(z.tuple([z.string(), z.string()])).default([]),
});
export type Runner = z.infer<typeof runnerShape>;

const SLOT = /\{args\.([\w-]+)\}/;
const INTERPRETER = /^((ba|da|k|z|fi)?sh|node|bun|python[\d.]*|perl|ruby|php|osascript)$/;

/** What a runner's JSON reply means. Any other output is returned as it is. */
export const RESULT = `\${{ ${[
  'result?.ok === false ? fail(result.error?.message ?? "The skill reported a failure") :',
  'result?.content?.[0]?.type ? result.content.filter(part => part.type === "text").map(part => part.text).join("\\n") :',
  "result?.markdown ?? result?.text ?? result?.data ?? result",
].join(" ")} }}`;

export const slotsOf = (templates: string[]): string[] =>
  templates.flatMap((template) => template.split(SLOT).filter((_, index) => index % 2));

const inputNamed = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? `inputs.${name}` : `inputs["${name}"]`);

const fixed = (text: string, folder: string): string =>
  escapeTemplate(text.replaceAll("{skillDir}", () => folder).replace(/^~(?=\/)/, homedir));

/** The word that an interpreter runs: a script's file, or the text after `-c`. The words after it are only data. */
function scriptIn(words: string[]): string | undefined {
  const interpreter = words.findIndex((word) => INTERPRETER.test(basename(word)));
  if (interpreter < 0) return undefined;
  return words.find(
    (word, at) => at > interpreter && !/^(-[\w-]+|run)$/.test(word) && !/^-\w*o$/.test(words[at - 1] ?? ""),
  );
}

/** A `cliRunner`: the inputs go on the command line, each within its own argument. */
export function commandLine({ command, args, optionalArgs }: Runner, inputs: Inputs, folder: string): Exec {
  const words = [command, ...args];
  if (SLOT.test(command) || SLOT.test(scriptIn(words) ?? "")) {
    throw new Error("its runner puts an input into a command or a script, where a value would run as code");
  }
  const toArgument = (template: string): string => {
    const parts = template.split(SLOT);
    const [before, name = "", after] = parts;
    if (parts.length !== 3 || before || after) {
      return parts.map((part, at) => (at % 2 ? `\${{ ${inputNamed(part)} ?? "" }}` : fixed(part, folder))).join("");
    }
    const value = inputNamed(name);
    const { type, format, enum: choices } = own(inputs, name) ?? {};
    if (type !== "string" || format || choices) return `\${{ ${value} }}`;
    return `\${{ ${value}?.startsWith("~/") ? ${toJson(homedir())} + ${value}.slice(1) : ${value} }}`;
  };
  const flags = optionalArgs
    .filter(([, template]) => template !== "")
    .map(([flag, template]) => ({ flag, value: /^(true|1)$/.test(template) || toArgument(template) }));
  return { argv: [...words.map(toArgument), ...flags], cwd: escapeTemplate(folder), parse: "auto" };
}

/** A `runner`: the inputs go to it as JSON on stdin. */
export function jsonOnStdin({ command, args }: Runner, name: string, folder: string): Exec {
  const words = [command, ...args];
  if (words.some((word) => word.includes("{serverDir}"))) {
    throw new Error(
      "its runner is a script inside superskills' own installation; give the skill a `runner` of its own",
    );
  }
  const context = mapValues({ skillDir: folder, skillName: name }, (text) => escapeTemplate(text));
  return {
    argv: words.map((word) => fixed(word, folder)),
    stdin: { tool: escapeTemplate(name), args: "${{ inputs }}", context },
    cwd: escapeTemplate(folder),
    parse: "auto",
  };
}
