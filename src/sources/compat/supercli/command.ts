import * as z from "zod";
import { type Fields, mapValues, type Value } from "../../../core/value.ts";
import { asTemplate, escapeTemplate, mapTexts } from "../../../expression/template.ts";
import type { CapabilityDefinition, Exec } from "../../../plan/capability.ts";
import type { Effect } from "../../../plan/effect.ts";
import type { Inputs } from "../../../plan/inputs.ts";
import type { ArgvItem } from "../../../policy/value-as-code.ts";
import { effectOfMethod, inputSource } from "../../source.ts";
import { splitCommand, toCommand } from "../command-line.ts";
import {
  convertPlaceholders,
  inputName,
  looseText,
  optionalText,
  parameterShape,
  toInput,
  unsupported,
  value,
} from "../format.ts";

const argumentShape = parameterShape.extend({
  name: z.string(),
  flag: z.string().optional().catch(undefined),
  position: z.number().optional(),
});

export const commandShape = z.object({
  namespace: z.string("every command needs one"),
  resource: z.string(),
  action: z.string(),
  description: optionalText,
  adapter: z.string().optional(),
  adapterConfig: z.record(z.string(), value).default({}),
  args: z.preprocess((args) => (Array.isArray(args) ? args : []), z.array(argumentShape)),
  mutation: z.boolean().optional(),
  risk_level: z.string().optional(),
  type: z.string().optional(),
  steps: value.optional(),
});

export type SupercliCommand = z.infer<typeof commandShape>;
type SupercliArgument = SupercliCommand["args"][number];

export interface SupercliPlugin {
  name: string;
  folder: string;
}

const words = z.array(looseText).default([]);
const texts = z.record(z.string(), looseText).optional();

const processShape = z.object({
  command: z.string("it names no program"),
  baseArgs: words,
  nonTtyBaseArgs: words,
  positionalArgs: words,
  passthrough: z.boolean().optional(),
  jsonFlag: z.string().optional().catch(undefined),
  flagsBeforePositionals: z.boolean().optional(),
  parseJson: z.boolean().default(true),
  stream: z.string().optional(),
  cwd: z.string().default("invoke_cwd"),
  env: texts,
  missingDependencyHelp: z.string().optional(),
  requiresInteractive: z.boolean().optional(),
});

export const inputsOf = (args: SupercliArgument[]): Inputs =>
  Object.fromEntries(args.map((arg) => [inputName(arg.name), toInput(arg)]));

/** `-o` and `--o` would be one input, so the first of them is kept. */
const distinct = (args: SupercliArgument[]): SupercliArgument[] =>
  args.filter((arg) => args.find(({ name }) => inputName(name) === inputName(arg.name)) === arg);

function folderAndEnvironment(
  { cwd, env, command }: z.infer<typeof processShape>,
  inputs: Inputs,
  plugin: SupercliPlugin,
): Pick<Exec, "cwd" | "env"> {
  const isOwn = cwd === "plugin_dir" || command.startsWith(plugin.folder);
  const variables = { ...(isOwn && { SUPERCLI_PLUGIN_DIR: plugin.folder, SUPERCLI_PLUGIN_NAME: plugin.name }), ...env };
  const folder = cwd === "plugin_dir" ? plugin.folder : cwd;
  return {
    cwd:
      cwd === "invoke_cwd"
        ? undefined
        : convertPlaceholders(folder, /\$\{(\w+)\}/g, (name) => inputs[name] && inputSource(name)),
    env: Object.keys(variables).length > 0 ? escapeTemplate(variables) : undefined,
  };
}

function fromProcess({ adapterConfig, args: written }: SupercliCommand, plugin: SupercliPlugin): CapabilityDefinition {
  const config = processShape.parse(adapterConfig);
  if (config.requiresInteractive) unsupported("it needs a terminal");
  const { command, passthrough } = config;
  // A passthrough command appends words, and its `args` only describes them.
  const args = distinct(written).filter(({ name }) => !(passthrough && name === "args"));
  const inputs = inputsOf(args);
  const isPositional = (arg: SupercliArgument): boolean =>
    arg.position !== undefined ||
    (passthrough === true &&
      config.positionalArgs.length === 0 &&
      !arg.flag &&
      !arg.name.startsWith("-") &&
      toInput(arg).type !== "boolean");
  const byPosition = args.filter(isPositional).sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
  const named = [...new Set([...config.positionalArgs, ...byPosition.map(({ name }) => name)])];
  const place = folderAndEnvironment(config, inputs, plugin);
  const positionals = named.flatMap((name): ArgvItem[] => {
    if (name.startsWith("-") && !args.some((arg) => arg.name === name)) return [escapeTemplate(name)];
    if (passthrough && name === "args") return [];
    inputs[inputName(name)] ??= { type: "string", optional: true };
    const template = asTemplate(inputSource(inputName(name)));
    return template === place.cwd ? [] : [template];
  });
  const flags = args
    .filter(({ name }) => !named.includes(name))
    .map(({ name, flag }) => ({
      flag: flag ?? (name.startsWith("-") ? name : `--${name}`),
      value: asTemplate(inputSource(inputName(name))),
    }));
  const options = [...(config.jsonFlag ? [escapeTemplate(config.jsonFlag)] : []), ...flags];
  const flagsFirst = config.flagsBeforePositionals || command === "docker";
  const argv = [
    ...escapeTemplate([command, ...config.baseArgs, ...config.nonTtyBaseArgs]),
    ...(flagsFirst ? [...options, ...positionals] : [...positionals, ...options]),
  ];
  if (passthrough) {
    const required = written.some((arg) => arg.name === "args" && arg.required);
    inputs.args = { type: "array", items: { type: "string" }, description: "Further arguments", optional: !required };
    argv.push(asTemplate("inputs.args"));
  }
  const parse = config.stream === "jsonl" ? "jsonl" : config.parseJson ? "auto" : "text";
  return { inputs, ...toCommand({ argv, parse, ...place }, config.missingDependencyHelp, passthrough) };
}

const DOUBLE_PLACEHOLDER = /\{\{\s*([\w-]+)\s*\}\}/g;

function fromShell({ adapterConfig, args }: SupercliCommand): CapabilityDefinition {
  const { script, parseJson } = z
    .object({ script: z.string(), parseJson: z.boolean().default(true) })
    .parse(adapterConfig);
  const inputs = inputsOf(args);
  const exec = splitCommand(script, DOUBLE_PLACEHOLDER, (name) => inputs[name] && { source: inputSource(name) });
  return { inputs, ...toCommand({ ...exec, parse: parseJson ? "auto" : "text" }) };
}

const httpShape = z.object({
  url: z.string(),
  method: z.string().toUpperCase().default("GET"),
  headers: texts,
  body: value.optional(),
  bodyTemplate: value.optional(),
});

function fromHttp({ adapterConfig, args }: SupercliCommand): CapabilityDefinition {
  const { method, headers = {}, body, bodyTemplate, ...config } = httpShape.parse(adapterConfig);
  const inputs = inputsOf(args);
  const unusedInputs = mapValues(inputs, (_, name): Value => asTemplate(inputSource(name)));
  const take = (name: string): string => {
    inputs[name] ??= { type: "string", optional: true };
    delete unusedInputs[name];
    return inputSource(name);
  };
  const url = convertPlaceholders(config.url, /\{([\w-]+)\}/g, take);
  const written =
    bodyTemplate === undefined
      ? body && escapeTemplate(body)
      : mapTexts(bodyTemplate, (text) => convertPlaceholders(text, DOUBLE_PLACEHOLDER, take));
  // Inputs that no placeholder took go in the body of a POST, PUT or PATCH, and otherwise in the query.
  const sent = /^P/.test(method) ? { body: written ?? unusedInputs } : { query: unusedInputs, body: written };
  return { effect: effectOfMethod(method), inputs, http: { method, url, headers: escapeTemplate(headers), ...sent } };
}

const mcpShape = z.object({
  tool: z.string(),
  url: z.string().optional(),
  command: z.string().optional(),
  args: z.array(looseText).optional(),
  commandArgs: z.array(looseText).optional(),
  headers: texts,
  env: texts,
});

function fromMcp({ adapterConfig, args }: SupercliCommand): CapabilityDefinition {
  const { tool, commandArgs, ...server } = mcpShape.parse(escapeTemplate(adapterConfig as Fields));
  if (!server.url && !server.command)
    unsupported("its MCP server is registered elsewhere; add that with `behest mcp add`");
  return { inputs: inputsOf(args), mcp: { tool, server: { ...server, args: server.args ?? commandArgs } } };
}

const ADAPTERS = new Map([
  ["process", fromProcess],
  ["shell", fromShell],
  ["http", fromHttp],
  ["mcp", fromMcp],
]);

/** Only `mutation` and a high `risk_level` count. supercli's own default is "safe", which is also found on commands that write. */
export function declaredEffect({ mutation, risk_level }: SupercliCommand): Effect | undefined {
  if (risk_level === "high" || risk_level === "critical") return "destructive";
  if (mutation === undefined) return undefined;
  return mutation ? "write" : "read";
}

export function toCapability(command: SupercliCommand, plugin: SupercliPlugin): CapabilityDefinition {
  const { adapter = "", adapterConfig } = command;
  if (adapter === "openapi")
    unsupported("its OpenAPI document is registered elsewhere; add that with `behest openapi add`");
  const convert =
    ADAPTERS.get(adapter) ?? unsupported(`the adapter "${adapter}" is JavaScript that runs inside supercli`);
  const capability = convert(command, plugin);
  const timeout = Number(adapterConfig.timeout_ms);
  return { ...capability, timeout: timeout > 0 ? `${timeout}ms` : undefined };
}
