import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { type Fields, isFields, mapValues, parseJson } from "../../core/value.ts";
import { escapeTemplate } from "../../expression/template.ts";
import { readText, readUtf8 } from "../../home/files.ts";
import { expandPath } from "../../home/paths.ts";
import type { CapabilityDefinition } from "../../plan/capability.ts";
import type { Inputs } from "../../plan/inputs.ts";
import { type Imported, type Skipped, toName } from "../source.ts";
import { reasonOf, tryConvert } from "../try-convert.ts";
import { readSkill } from "./read/document.ts";
import { DOCUMENT, SIDECAR, skillFolders } from "./read/folders.ts";
import { commandLine, jsonOnStdin, RESULT, runnerShape, type SkillRunner, slotsOf } from "./runner.ts";

export const NAMESPACE = "skill";

const inputShape = z.record(
  z.string(),
  z.object({
    type: z.enum(["string", "number", "integer", "boolean"]).default("string"),
    format: z.string().optional(),
    description: z.string().optional(),
    enum: z.array(z.union([z.string(), z.number(), z.boolean()])).optional(),
  }),
);
const sidecarShape = z.object({ input: inputShape.optional(), cliRunner: runnerShape.optional() });
const defaultsShape = z.object({ runner: runnerShape.optional(), timeoutMs: z.number().positive().default(120_000) });
const entryShape = z.object({
  name: z.string().min(1),
  skillDir: z.string(),
  description: z.string().optional(),
  input: inputShape.optional(),
  env: z.record(z.string(), z.string()).optional(),
  runner: runnerShape.optional(),
  timeoutMs: z.number().positive().optional(),
});
const configShape = z.object({
  defaults: defaultsShape.prefault({}),
  skills: z.array(z.unknown()).default([]),
  scanRoots: z.array(z.string()).default([]),
  scanSettings: z.object({ ignore: z.array(z.string()).default([]) }).prefault({}),
});

/** `base` is the folder that relative paths start from. */
type Defaults = z.infer<typeof defaultsShape> & { base: string };
type Converted = [name: string, capability: CapabilityDefinition];
/** A skill to convert, with its name for a report. A skill that has no runner converts to nothing. */
type SkillCandidate = [what: string, convert: () => Converted | undefined];

/** The skills with a runner in one skill's folder, or under a root. */
export const fromFolder = (root: string): Imported =>
  convertAll(
    skillFolders(root).map((folder) => [
      basename(folder),
      () => convertFolder(folder, { ...defaultsShape.parse({}), base: root }),
    ]),
  );

/** A superskills `mcp-config.json`, whose relative paths start from `folder`. A listed skill wins a clash of names. */
export function fromConfig(config: Fields, folder: string): Imported {
  const { skills, scanRoots, scanSettings, ...given } = configShape.parse(config);
  const defaults = { ...given.defaults, base: folder };
  const listedSkills = skills.map((entry, index): SkillCandidate => {
    const what = isFields(entry) && entry.name ? String(entry.name) : `skill ${index + 1}`;
    return [what, () => convertEntry(entryShape.parse(entry), defaults)];
  });
  const scannedSkills = scanRoots
    .flatMap((root) => skillFolders(expandPath(root, folder)))
    .filter((found) => !scanSettings.ignore.includes(basename(found)))
    .map((found): SkillCandidate => [basename(found), () => convertFolder(found, defaults) ?? noRunner(found)]);
  return convertAll([...listedSkills, ...scannedSkills]);
}

function convertAll(candidates: SkillCandidate[]): Imported {
  const capabilities = new Map<string, CapabilityDefinition>();
  const skipped: Skipped[] = [];
  for (const [what, convert] of candidates) {
    tryConvert(skipped, what, () => {
      const [name, capability] = convert() ?? [];
      if (name === undefined || !capability) return;
      if (capabilities.has(toName(name))) throw new Error(`another skill is already called ${name}`);
      capabilities.set(toName(name), capability);
    });
  }
  const manifest = {
    namespace: NAMESPACE,
    description: "Skills that run",
    capabilities: Object.fromEntries(capabilities),
  };
  return { manifests: capabilities.size > 0 ? [manifest] : [], skipped };
}

function noRunner(folder: string): never {
  throw new Error(`it has no runner; \`behest skills add ${folder}\` offers it as a document`);
}

/** `{serverDir}` is superskills' own folder, which is known only if the settings are in it or just below it. */
function withServerDir(runner: SkillRunner, base: string): SkillRunner {
  const locate = (word: string): string => {
    if (!word.includes("{serverDir}")) return word;
    const path = [base, dirname(base)].map((folder) => word.replace("{serverDir}", () => folder)).find(existsSync);
    if (path) return path;
    throw new Error(`its runner is ${word}; write the folder that superskills is installed in for {serverDir}`);
  };
  return { ...runner, command: locate(runner.command), args: runner.args.map(locate) };
}

function convertFolder(folder: string, { runner, timeoutMs, base }: Defaults): Converted | undefined {
  const { name, description, input } = readSkill(folder);
  const { cliRunner, input: sidecarInput } = readSidecar(folder);
  const declared = () => (input ? inputShape.parse(input) : sidecarInput);
  const common = { description: description || name, timeout: `${timeoutMs}ms`, select: RESULT };
  if (!cliRunner) {
    if (!runner) return undefined;
    const inputs = declared() ?? guessInputs(folder);
    return [name, { ...common, inputs, exec: jsonOnStdin(withServerDir(runner, base), name, folder) }];
  }
  const needed = slotsOf(cliRunner.args);
  const optional = slotsOf(cliRunner.optionalArgs.map(([, template]) => template));
  const undeclared: Inputs = Object.fromEntries([...needed, ...optional].map((slot) => [slot, { type: "string" }]));
  const inputs = mapValues({ ...undeclared, ...declared() }, (schema, slot) =>
    optional.includes(slot) && !needed.includes(slot) ? { ...schema, optional: true } : schema,
  );
  return [name, { ...common, inputs, exec: commandLine(cliRunner, inputs, folder) }];
}

function convertEntry(entry: z.infer<typeof entryShape>, { base, ...defaults }: Defaults): Converted {
  const folder = expandPath(entry.skillDir, base);
  if (!existsSync(folder)) throw new Error(`its folder ${folder} does not exist`);
  const skill = existsSync(join(folder, DOCUMENT)) ? readSkill(folder) : undefined;
  const exec = jsonOnStdin(
    withServerDir(entry.runner ?? defaults.runner ?? noRunner(folder), base),
    entry.name,
    folder,
  );
  const capability = {
    description: entry.description || skill?.description || entry.name,
    inputs: entry.input ?? (skill?.input ? inputShape.parse(skill.input) : guessInputs(folder)),
    exec: { ...exec, ...(entry.env && { env: mapValues(entry.env, (text) => escapeTemplate(text)) }) },
    timeout: `${entry.timeoutMs ?? defaults.timeoutMs}ms`,
    select: RESULT,
  };
  return [entry.name, capability];
}

function readSidecar(folder: string): z.infer<typeof sidecarShape> {
  const file = join(folder, SIDECAR);
  if (!existsSync(file)) return {};
  try {
    return sidecarShape.parse(parseJson(readUtf8(file).text));
  } catch (error) {
    throw new Error(`${SIDECAR}: ${reasonOf(error)}`);
  }
}

/** The inputs of a skill that declares none: the names that its script reads from `args`, or else one text. */
function guessInputs(folder: string): Inputs {
  const script = readdirSync(folder).find((file) => /^((run|index)\.\w+|main\.(py|sh))$/.test(file));
  const uses = script ? readText(join(folder, script)).matchAll(/\bargs(?:\[["']|\.get\(["']|\.)(\w+)\b(?!\()/g) : [];
  const names = [...uses].map(([, name]) => name).filter((name) => name !== "length");
  if (names.length === 0) return { input: { type: "string" } };
  return Object.fromEntries(names.map((name) => [name, { type: "string", optional: true }]));
}
