// Finds the plugins in a file or a folder, and tells which format each file is in.

import { readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, join, sep } from "node:path";
import { BehestError, describeFault } from "../../core/errors.ts";
import { type Fields, isFields, toText, type Value } from "../../core/value.ts";
import { escapeTemplate, mapTexts } from "../../expression/template.ts";
import { readDocument } from "../../home/documents.ts";
import type { Manifest } from "../../plan/capability.ts";
import { parsePlan } from "../../plan/plan-schema.ts";
import { airlock } from "../compat/airlock.ts";
import type { PluginFormat, PluginPart } from "../compat/format.ts";
import { supercli } from "../compat/supercli/index.ts";
import { unicli } from "../compat/unicli/index.ts";
import { xcli } from "../compat/xcli.ts";
import { fromConfig, fromFolder } from "../skills/convert.ts";
import { type Imported, type Skipped, toName } from "../source.ts";
import { tryConvert } from "../try-convert.ts";

const SIDECAR = ".superskills.json";

const OWN_FOLDER = /\$\{\{\s*plugin\.dir\s*\}\}/g;

const behest: PluginFormat = (document, file) => {
  if (!document.namespace || !isFields(document.capabilities)) return undefined;
  const manifest = mapTexts(document, (text) => text.replace(OWN_FOLDER, () => escapeTemplate(dirname(file))));
  return [{ name: toName(toText(document.namespace)), manifests: [manifest as unknown as Manifest], skipped: [] }];
};

const superskills: PluginFormat = (document, file) => {
  if (basename(file) === SIDECAR) return [{ name: toName(basename(dirname(file))), ...fromFolder(dirname(file)) }];
  const isConfig = isFields(document.server) && (Array.isArray(document.skills) || Array.isArray(document.scanRoots));
  return isConfig ? [{ name: "superskills", ...fromConfig(document, dirname(file)) }] : undefined;
};

const isPlan = ({ steps }: Fields): boolean =>
  Array.isArray(steps) &&
  steps.some((step) => isFields(step) && step.id !== undefined && (step.use ?? step.value ?? step.fail));

/** A plan file becomes `workflow.NAME`, as it would in the home's `plans` folder. */
const plan: PluginFormat = (document, file) => {
  if (!isPlan(document)) return undefined;
  const name = toName(basename(file, extname(file)));
  const { definition, faults } = parsePlan(document);
  if (!definition || faults.length > 0) throw new Error(faults.map(describeFault).join("; "));
  const { description, examples, inputs, steps, output: returns } = definition;
  const capabilities = { [name]: { description, examples, inputs, steps, returns } };
  return [{ name, manifests: [{ namespace: "workflow", description: "Named plans", capabilities }], skipped: [] }];
};

const FORMATS = { behest, supercli, unicli, xcli, superskills, airlock, plan };

export interface Plugin extends Imported {
  name: string;
  format: string;
  /** The file or folder that holds all of it. */
  path: string;
}

export interface Scan {
  plugins: Plugin[];
  /** The files that could not be read. */
  skipped: Skipped[];
}

type FoundPart = PluginPart & { format: string; file: string };

/** Links are not followed: one could lead out of the tree, or round in a circle. */
function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory())
      return /^(\.(?!xcli$|unicli$|superskills$)|node_modules$)/.test(entry.name) ? [] : filesIn(path);
    return entry.name === SIDECAR || /^[^.].*\.(ya?ml|json)$/i.test(entry.name) ? path : [];
  });
}

function recognise(document: Value, file: string): FoundPart[] {
  for (const [format, read] of isFields(document) ? Object.entries(FORMATS) : []) {
    const parts = read(document as Fields, file);
    if (parts) return parts.map((part) => ({ ...part, format, file }));
  }
  return [];
}

function commonFolder(files: string[]): string {
  let folder = dirname(files[0] as string);
  while (folder !== dirname(folder) && !files.every((file) => file.startsWith(folder + sep))) folder = dirname(folder);
  return folder;
}

/** The parts of one plugin as one import. Of two capabilities with one id, the first is kept. */
function combine(parts: FoundPart[]): Imported {
  const ids = new Set<string>();
  const skipped = parts.flatMap((part) => part.skipped);
  const manifests = parts.flatMap(({ file, manifests }) =>
    manifests.map((manifest) => {
      const fresh = Object.entries(manifest.capabilities).filter(([name]) => {
        const what = `${manifest.namespace}.${name}`;
        const isRepeat = ids.has(what);
        if (isRepeat) skipped.push({ what, reason: `${file} repeats the id of an earlier file` });
        ids.add(what);
        return !isRepeat;
      });
      return { ...manifest, capabilities: Object.fromEntries(fresh) };
    }),
  );
  return { manifests, skipped };
}

/** Plans that lie beside one plugin of behest's own format are part of it. Otherwise each is a plugin by itself. */
function withPlansAdopted(parts: FoundPart[]): FoundPart[] {
  const [owner, another] = new Set(parts.filter(({ format }) => format === "behest").map(({ name }) => name));
  if (owner === undefined || another !== undefined) return parts;
  const plans = parts.filter(({ format }) => format === "plan");
  const others = parts.filter(({ format }) => format !== "plan");
  return [...others, ...plans.map((part) => ({ ...part, format: "behest", name: owner }))];
}

function toPlugins(found: FoundPart[], pathOf: (parts: FoundPart[]) => string): Plugin[] {
  const included = new Set(found.flatMap(({ includes = [] }) => includes));
  const groups = new Map<string, FoundPart[]>();
  for (const part of withPlansAdopted(found).filter(({ file }) => !included.has(file))) {
    const key = `${part.format} ${part.name}`;
    const group = groups.get(key) ?? [];
    group.push(part);
    groups.set(key, group);
  }
  return [...groups.values()].map((parts) => {
    const { name, format } = parts[0] as FoundPart;
    return { name, format, path: pathOf(parts), ...combine(parts) };
  });
}

/** The plugin in one document, such as one that was downloaded. */
export function scanDocument(document: Value, file: string): Scan {
  const plugins = toPlugins(recognise(document, file), () => file).map((plugin) => {
    // In these formats a file is one command, and the others of its site may be installed one by one.
    const [command] = /^(unicli|xcli)$/.test(plugin.format) ? Object.keys(plugin.manifests[0]?.capabilities ?? {}) : [];
    return command ? { ...plugin, name: `${plugin.name}-${command}` } : plugin;
  });
  return { plugins, skipped: [] };
}

const isXcliDomain = (document: Value, file: string): boolean =>
  basename(file) === "config.yaml" &&
  isFields(document) &&
  Object.keys(document).every((key) => /^(name|description)$/.test(key));

/** Every plugin in a file or under a folder, whatever its format. Nothing of it is run. */
export function scan(path: string): Scan {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats)
    throw new BehestError("resource_not_found", `There is no file or folder ${path}.`, {
      suggestion: "Check the path.",
    });
  if (!stats.isDirectory()) {
    const document = readDocument(path);
    return isXcliDomain(document, path) ? scan(dirname(path)) : scanDocument(document, path);
  }
  const found: FoundPart[] = [];
  const skipped: Skipped[] = [];
  for (const file of filesIn(path)) tryConvert(skipped, file, () => found.push(...recognise(readDocument(file), file)));
  // A command may be added beside the others later, so an xcli plugin is its domain's whole folder.
  const anchors = (parts: FoundPart[]) =>
    parts.map(({ format, file }) => (format === "xcli" && dirname(file) !== path ? dirname(file) : file));
  return { plugins: toPlugins(found, (parts) => commonFolder(anchors(parts))), skipped };
}
