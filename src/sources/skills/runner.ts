import { homedir } from "node:os";
import { z } from "zod";
import { mapValues, own, toJson } from "../../core/value.ts";
import { escapeTemplate } from "../../expression/template.ts";
import type { Exec } from "../../plan/capability.ts";
import type { Inputs } from "../../plan/inputs.ts";
import { refuseValueAsCode } from "../../policy/value-as-code.ts";
import { inputSource } from "../source.ts";

export const runnerShape = z.object({
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  optionalArgs: z.array(z.tuple([z.string(), z.string()])).default([]),
});
export type SkillRunner = z.infer<typeof runnerShape>;

const SLOT = /\{args\.([\w-]+)\}/;

/** What a runner's JSON reply means. Any other output is returned as it is. */
export const RESULT = `\${{ ${[
  'result?.ok === false ? fail(result.error?.message ?? result.error ?? "The skill reported a failure") :',
  'result?.content?.[0]?.type ? result.content.filter(part => part.type === "text").map(part => part.text).join("\\n") :',
  "result?.markdown ?? result?.text ?? result?.data ?? result",
].join(" ")} }}`;

export const slotsOf = (templates: string[]): string[] =>
  templates.flatMap((template) => template.split(SLOT).filter((_, index) => index % 2));

const literalText = (text: string, folder: string): string =>
  escapeTemplate(text.replaceAll("{skillDir}", () => folder).replace(/^~(?=\/)/, homedir));

/** A `cliRunner`: the inputs go on the command line, each within its own argument. */
export function commandLine({ command, args, optionalArgs }: SkillRunner, inputs: Inputs, folder: string): Exec {
  const words = [command, ...args];
  const toArgument = (template: string, isOptional = false): string => {
    const parts = template.split(SLOT);
    const [before, name = "", after] = parts;
    if (parts.length !== 3 || before || after) {
      return parts
        .map((part, at) => (at % 2 ? `\${{ ${inputSource(part)} ?? "" }}` : literalText(part, folder)))
        .join("");
    }
    const value = inputSource(name);
    const { type, format, enum: choices } = own(inputs, name) ?? {};
    if (type !== "string" || format || choices) return `\${{ ${value} }}`;
    // Empty text leaves an optional flag out.
    const plain = isOptional ? `${value} || null` : value;
    return `\${{ ${value}?.startsWith("~/") ? ${toJson(homedir())} + ${value}.slice(1) : ${plain} }}`;
  };
  const flags = optionalArgs
    .filter(([, template]) => template !== "")
    .map(([flag, template]) => ({ flag, value: /^(true|1)$/.test(template) || toArgument(template, true) }));
  const argv = [...words.map((word) => toArgument(word)), ...flags];
  refuseValueAsCode({ argv });
  return { argv, cwd: escapeTemplate(folder), parse: "auto" };
}

/** A `runner`: the inputs go to it as JSON on stdin. */
export function jsonOnStdin({ command, args }: SkillRunner, name: string, folder: string): Exec {
  const words = [command, ...args];
  const context = mapValues({ skillDir: folder, skillName: name }, (text) => escapeTemplate(text));
  return {
    argv: words.map((word) => literalText(word, folder)),
    stdin: { tool: escapeTemplate(name), args: "${{ inputs }}", context },
    cwd: escapeTemplate(folder),
    parse: "auto",
  };
}
