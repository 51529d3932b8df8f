// Reads Airlock's settings and command files. Each command is a shell string with `{name}` placeholders.

import { basename, dirname } from "node:path";
import * as z from "zod";
import { type Fields, isFields, own, toText, type Value } from "../../core/value.ts";
import { asTemplate, escapeTemplate } from "../../expression/template.ts";
import { readDocument } from "../../home/documents.ts";
import { expandPath } from "../../home/paths.ts";
import type { CapabilityDefinition } from "../../plan/capability.ts";
import type { ArgvItem } from "../../policy/value-as-code.ts";
import { inputSource, type Skipped, toName } from "../source.ts";
import { tryConvert } from "../try-convert.ts";
import { splitCommand, toCommand } from "./command-line.ts";
import {
  inputName,
  optionalText,
  type PluginFormat,
  type PluginPart,
  parameterShape,
  toInput,
  unsupported,
} from "./format.ts";

const PLACEHOLDER = /\{([\w-]+)\}/g;

const paramShape = parameterShape.extend({
  flag: z.string().startsWith("-").optional(),
  positional: z.boolean().optional(),
});

const commandShape = z.object({
  exec: z.string(),
  description: optionalText,
  params: z.record(z.string(), paramShape).nullish(),
  cwd: z.string().optional(),
  timeout: z.number().positive().default(30),
});

function toCapability(entry: Value, toolFolder: Value | undefined): CapabilityDefinition {
  const { exec: command, description, timeout, cwd = toText(toolFolder), ...rest } = commandShape.parse(entry);
  const params = Object.entries(rest.params ?? {});
  const sourceOf = (name: string): string => inputSource(inputName(name));
  const exec = splitCommand(command, PLACEHOLDER, (name) => own(rest.params ?? {}, name) && { source: sourceOf(name) });
  const isInCommand = (name: string): boolean => command.includes(`{${name}}`);
  const used = params.filter(([name, { flag, positional }]) => isInCommand(name) || flag || positional);
  const following = used
    .filter(([name]) => !isInCommand(name))
    .map(
      ([name, { flag, positional }]): ArgvItem =>
        flag && !positional ? { flag, value: asTemplate(sourceOf(name)) } : asTemplate(sourceOf(name)),
    );
  return {
    description,
    inputs: Object.fromEntries(used.map(([name, param]) => [inputName(name), toInput(param)])),
    output: { type: "string" },
    timeout: `${timeout}s`,
    ...toCommand({ ...exec, argv: [...exec.argv, ...following], cwd: escapeTemplate(cwd) || undefined }),
  };
}

const isCommands = (value: Value | undefined): value is Fields =>
  isFields(value) && Object.values(value).some((entry) => isFields(entry) && typeof entry.exec === "string");

/** A file of discovered commands has them under `clis`, under `commands`, or at its top. */
function commandsIn(document: Value, tool: string): Fields {
  if (!isFields(document)) return {};
  if (isFields(document.clis))
    return commandsIn(own(document.clis, tool) ?? Object.values(document.clis)[0] ?? null, tool);
  return isCommands(document.commands) ? document.commands : isCommands(document) ? document : {};
}

function toPart(tool: string, { discovered, commands, cwd }: Fields, file: string): PluginPart {
  const namespace = toName(tool);
  const skipped: Skipped[] = [];
  const includes = discovered ? [expandPath(toText(discovered), dirname(file))] : [];
  const entries: Fields = {};
  for (const path of includes)
    tryConvert(skipped, path, () => Object.assign(entries, commandsIn(readDocument(path), tool)));
  const capabilities: Record<string, CapabilityDefinition> = {};
  for (const [name, entry] of Object.entries({ ...entries, ...(isFields(commands) ? commands : {}) })) {
    tryConvert(skipped, `${namespace}.${name}`, () => {
      if (own(capabilities, toName(name))) unsupported("an earlier command has the same id");
      capabilities[toName(name)] = toCapability(entry, cwd);
    });
  }
  return { name: namespace, manifests: [{ namespace, capabilities }], skipped, includes };
}

/** `airlock.yaml`, or a file of commands, whose tool is named by the file (`git-commands.yaml`) or by its program. */
export const airlock: PluginFormat = (document, file) => {
  if (isFields(document.clis)) {
    return Object.entries(document.clis).map(([tool, config]) => toPart(tool, isFields(config) ? config : {}, file));
  }
  const commands = commandsIn(document, "");
  const first = Object.values(commands).find((entry) => isFields(entry) && entry.exec);
  if (!isFields(first)) return undefined;
  const program = basename(toText(first.exec).trim().split(/\s/, 1)[0] as string);
  return [toPart(/^(.+)-commands\.\w+$/.exec(basename(file))?.[1] ?? program, { commands }, file)];
};
