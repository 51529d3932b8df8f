// Reads a supercli `plugin.json`. command.ts converts each command by its adapter, and workflow.ts turns a command
// that is made of other commands into a plan.

import { basename, dirname } from "node:path";
import { type Fields, isFields, own, toText, type Value } from "../../../core/value.ts";
import type { CapabilityDefinition, Manifest } from "../../../plan/capability.ts";
import { gravest } from "../../../plan/effect.ts";
import { type Skipped, toName } from "../../source.ts";
import { tryConvert } from "../../try-convert.ts";
import { type PluginFormat, unsupported } from "../format.ts";
import { commandShape, declaredEffect, type SupercliCommand, toCapability } from "./command.ts";
import { isWorkflow, toWorkflow } from "./workflow.ts";

const labelOf = (entry: Fields, plugin: string): string =>
  entry.namespace
    ? [entry.namespace, entry.resource, entry.action].map(toText).join(".")
    : `${plugin}.${toText(entry.name)}`;

/** supercli's command `_ _` passes any arguments to its program. This gives that program with its fixed arguments. */
function passthroughOf(
  { resource, action, adapterConfig }: SupercliCommand,
  { exec }: CapabilityDefinition,
): string[] | undefined {
  if (resource !== "_" || action !== "_" || !adapterConfig.passthrough || !exec || exec.cwd || exec.env)
    return undefined;
  return exec.argv.slice(0, 1 + ((adapterConfig.baseArgs as Value[] | undefined)?.length ?? 0)).map(String);
}

/** A `plugin.json`. Its install scripts and checks are never run. */
export const supercli: PluginFormat = (document, file) => {
  const isNamed = document.name || basename(file).toLowerCase() === "plugin.json";
  if (!Array.isArray(document.commands) || !/\.json$/i.test(file) || !isNamed) return undefined;
  const folder = dirname(file);
  const name = toName(toText(document.name) || basename(folder));
  const manifests = new Map<string, Manifest>();
  const skipped: Skipped[] = [];

  function inputsFor(id: string) {
    const [namespace = "", ...rest] = id.split(".");
    return own(manifests.get(namespace)?.capabilities, rest.join("."))?.inputs;
  }

  function add(command: SupercliCommand): void {
    const namespace = toName(command.namespace);
    const manifest = manifests.get(namespace) ?? {
      namespace,
      description: toText(document.description as Value),
      capabilities: {},
    };
    const capability = isWorkflow(command) ? toWorkflow(command, inputsFor) : toCapability(command, { name, folder });
    const passthrough = passthroughOf(command, capability);
    const id = `${toName(command.resource)}.${toName(command.action)}`.replace(/^_\._$/, "run");
    if (passthrough ? manifest.passthrough : manifest.capabilities[id])
      unsupported("an earlier command has the same name");
    const effects = [declaredEffect(command), capability.effect].filter((effect) => effect !== undefined);
    const effect = effects.length > 0 ? gravest(...effects) : undefined;
    if (passthrough) manifest.passthrough = passthrough;
    else manifest.capabilities[id] = { description: command.description, ...capability, effect };
    manifests.set(namespace, manifest);
  }

  const commands: [label: string, command: SupercliCommand][] = [];
  for (const entry of document.commands) {
    const label = labelOf(isFields(entry) ? entry : {}, name);
    tryConvert(skipped, label, () => commands.push([label, commandShape.parse(entry)]));
  }
  // Workflows come last, as they take their steps' inputs from the other commands.
  commands.sort(([, a], [, b]) => Number(isWorkflow(a)) - Number(isWorkflow(b)));
  for (const [label, command] of commands) tryConvert(skipped, label, () => add(command));
  if (document.commands.length === 0) skipped.push({ what: name, reason: "it has no commands" });
  if (document.post_install) skipped.push({ what: `${name}: post_install`, reason: "installing runs no code" });
  return [{ name, manifests: [...manifests.values()], skipped }];
};
