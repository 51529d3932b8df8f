import * as z from "zod";
import { type Fields, mapValues, type Value } from "../../../core/value.ts";
import { escapeTemplate, mapTexts } from "../../../expression/template.ts";
import type { CapabilityDefinition, Exec } from "../../../plan/capability.ts";
import type { Effect } from "../../../plan/effect.ts";
import type { Inputs } from "../../../plan/inputs.ts";
import type { ArgvItem } from "../../../policy/value-as-code.ts";
import { effectOfMethod, inputSource } from "../../source.ts";
import { splitCommand, toCommand } from "../command-line.ts";
import { convertHoles, hole, inputName, parameterShape, prose, toInput, unsupported, value, word } from "../format.ts";

const argumentShape = parameterShape.extend({
  name: z.string(),
  flag: z.string().optional().catch(undefined),
  position: z.number().optional(),
});

export const commandShape = z.object({
  namespace: z.string("every command needs one"),
  resource: z.string(),
  action: z.string(),
  description: prose,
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

const words = z.array(word).default([]);
const texts = z.record(z.string(), word).optional();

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

function placeOf(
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
        : convertHoles(folder, /\$\{(\w+)\}/g, (name) => inputs[name] && inputSource(name)),
    env: Object.keys(variables).length > 0 ? escapeTemplate(variables) : undefined,
  };
}

function program({ adapterConfig, args: written }: SupercliCommand, plugin: SupercliPlugin): CapabilityDefinition {
  const config = processShape.parse(adapterConfig);
  if (config.requiresInteractive) unsupported("it needs a terminal");
  const { command, passthrough } = config;
  // A passthrough command appends words, and its `args` only describes them.
  const args = distinct(written).filter(({ name }) => !(passthrough && name === "args"));
  const inputs = inputsOf(args);
  const isWord = (arg: SupercliArgument): boolean =>
    arg.position !== undefined ||
    (passthrough === true &&
      config.positionalArgs.length === 0 &&
      !arg.flag &&
      !arg.name.startsWith("-") &&
      toInput(arg).type !== "boolean");
  const byPosition = args.filter(isWord).sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
  const named = [...new Set([...config.positionalArgs, ...byPosition.map(({ name }) => name)])];
  const place = placeOf(config, inputs, plugin);
  const positionals = named.flatMap((name): ArgvItem[] => {
    if (name.startsWith("-") && !args.some((arg) => arg.name === name)) return [escapeTemplate(name)];
    if (passthrough && name === "args") return [];
    inputs[inputName(name)] ??= { type: "string", optional: true };
    const template = hole(inputSource(inputName(name)));
    return template === place.cwd ? [] : [template];
  });
  const flags = args
    .filter(({ name }) => !named.includes(name))
    .map(({ name, flag }) => ({
      flag: flag ?? (name.startsWith("-") ? name : `--${name}`),
      value: hole(inputSource(inputName(name))),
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
    argv.push(hole("inputs.args"));
  }
  const parse = config.stream === "jsonl" ? "jsonl" : config.parseJson ? "auto" : "text";
  return { inputs, ...toCommand({ argv, parse, ...place }, config.missingDependencyHelp, passthrough) };
}

const DOUBLE_HOLE = /\{\{\s*([\w-]+)\s*\}\}/g;

function shell({ adapterConfig, args }: SupercliCommand): CapabilityDefinition {
  const { script, parseJson } = z
    .object({ script: z.string(), parseJson: z.boolean().default(true) })
    .parse(adapterConfig);
  const inputs = inputsOf(args);
  const exec = splitCommand(script, DOUBLE_HOLE, (name) => inputs[name] && { source: inputSource(name) });
  return { inputs, ...toCommand({ ...exec, parse: parseJson ? "auto" : "text" }) };
}

const httpShape = z.object({
  url: z.string(),
  method: z.string().toUpperCase().default("GET"),
  headers: texts,
  body: value.optional(),
  bodyTemplate: value.optional(),
});

function http({ adapterConfig, args }: SupercliCommand): CapabilityDefinition {
  const { method, headers = {}, body, bodyTemplate, ...config } = httpShape.parse(adapterConfig);
  const inputs = inputsOf(args);
  const spare = mapValues(inputs, (_, name): Value => hole(inputSource(name)));
  const take = (name: string): string => {
    inputs[name] ??= { type: "string", optional: true };
    delete spare[name];
    return inputSource(name);
  };
  const url = convertHoles(config.url, /\{([\w-]+)\}/g, take);
  const written =
    bodyTemplate === undefined
      ? body && escapeTemplate(body)
      : mapTexts(bodyTemplate, (text) => convertHoles(text, DOUBLE_HOLE, take));
  const sent = /^P/.test(method) ? { body: written ?? spare } : { query: spare, body: written };
  return { effect: effectOfMethod(method), inputs, http: { method, url, headers: escapeTemplate(headers), ...sent } };
}

const mcpShape = z.object({
  tool: z.string(),
  url: z.string().optional(),
  command: z.string().optional(),
  args: z.array(word).optional(),
  commandArgs: z.array(word).optional(),
  headers: texts,
  env: texts,
});

function mcp({ adapterConfig, args }: SupercliCommand): CapabilityDefinition {
  const { tool, commandArgs, ...server } = mcpShape.parse(escapeTemplate(adapterConfig as Fields));
  if (!server.url && !server.command)
    unsupported("its MCP server is registered elsewhere; add that with `behest mcp add`");
  return { inputs: inputsOf(args), mcp: { tool, server: { ...server, args: server.args ?? commandArgs } } };
}

const ADAPTERS = new Map([
  ["process", program],
  ["shell", shell],
  ["http", http],
  ["mcp", mcp],
]);

/** supercli calls a command safe when it says nothing, and `safetyLevel: safe` is found on commands that write. */
export function declaredEffect({ mutation, risk_level }: SupercliCommand): Effect | undefined {
  if (risk_level === "high" || risk_level === "critical") return "destructive";
  return mutation === undefined ? undefined : mutation ? "write" : "read";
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
