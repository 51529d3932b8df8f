// Reads a Uni-CLI adapter, which is a pipeline of stages, as a plan. pipeline.ts makes the steps, calls.ts the requests
// and commands, and translate.ts rewrites Uni-CLI's expressions as behest's.

import * as z from "zod";
import { compileManifest } from "../../../catalog/compile.ts";
import { describeFault } from "../../../core/errors.ts";
import { mapValues, toText, type Value } from "../../../core/value.ts";
import { asTemplate } from "../../../expression/template.ts";
import type { CapabilityDefinition, Manifest } from "../../../plan/capability.ts";
import { checkPlan } from "../../../plan/check.ts";
import { type Effect, gravest } from "../../../plan/effect.ts";
import type { Input } from "../../../plan/inputs.ts";
import { type Skipped, toName } from "../../source.ts";
import { tryConvert } from "../../try-convert.ts";
import {
  inputName,
  looseText,
  optionalText,
  type PluginFormat,
  parameterShape,
  toInput,
  unsupported,
  value,
} from "../format.ts";
import { Pipeline, stagesShape } from "./pipeline.ts";

const argumentShape = parameterShape.extend({
  "x-unicli-kind": z.string().optional(),
  format: z.string().optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  pattern: z.string().optional(),
  minLength: z.number().optional(),
});

const adapterShape = z.object({
  description: optionalText,
  // Uni-CLI takes a map, and its README shows a list.
  args: z.preprocess(
    (args) => (Array.isArray(args) ? Object.fromEntries(args.map((arg) => [arg?.name, arg])) : (args ?? {})),
    z.record(z.string(), argumentShape),
  ),
  pipeline: stagesShape.min(1),
  columns: z.array(looseText).nullish(),
  strategy: z.string().default("public"),
  operation_effect: z.string().optional(),
  base: z.string().optional(),
  autoInstall: z.string().optional(),
  execArgs: value.optional(),
  quarantine: z.boolean().optional(),
});

function toArgument(argument: z.infer<typeof argumentShape>): Input {
  const { "x-unicli-kind": kind, minimum, maximum, pattern, minLength } = argument;
  const input = toInput(argument);
  return {
    ...input,
    // An adapter's expressions tell empty text from null, so an empty default is kept.
    ...(argument.default === "" && input.type === "string" && !input.enum && { default: "", optional: undefined }),
    format: kind === "path" ? "path" : argument.format,
    minimum,
    maximum,
    pattern,
    minLength,
  };
}

/** The adapter's declared effect holds unless the HTTP method is more dangerous. A POST can be a read, as searches often are. */
function effectOf({ effect = "unknown", http, builtin }: CapabilityDefinition, declared: string | undefined): Effect {
  if (declared === undefined || builtin) return effect;
  if (declared === "read") return !http || http.method === "POST" ? "read" : effect;
  return /destruct|delete/.test(declared) ? "destructive" : gravest("write", http ? effect : "write");
}

function toManifest(document: Value, namespace: string, name: string): Manifest {
  const adapter = adapterShape.parse(document);
  const { strategy, columns, execArgs } = adapter;
  if (!/^(public|environment)$/.test(strategy)) unsupported(`it signs in through a browser (strategy: ${strategy})`);
  const inputs = Object.fromEntries(
    Object.entries(adapter.args).map(([arg, given]) => [inputName(arg), toArgument(given)]),
  );
  const pipeline = new Pipeline({
    id: `${namespace}.${name}`,
    inputs,
    base: adapter.base,
    install: adapter.autoInstall,
    execArgs,
  });
  pipeline.add(adapter.pipeline);
  const calls = mapValues(pipeline.calls, (call) => {
    const effect = effectOf(call, adapter.operation_effect);
    return { ...call, effect, retry: effect === "read" ? call.retry : undefined };
  });
  const capability: CapabilityDefinition = {
    description: `${adapter.description ?? name}${adapter.quarantine ? " (quarantined by Uni-CLI: it may not work)" : ""}`,
    inputs,
    steps: pipeline.steps,
    returns: asTemplate(pipeline.flow.data),
    display:
      columns?.length && pipeline.flow.isList
        ? { columns: columns.map((field) => ({ header: field, field })) }
        : undefined,
  };
  const parts = Object.entries(calls).map(([part, call]) => [`${name}.${part}`, call]);
  return { namespace, capabilities: { [name]: capability, ...Object.fromEntries(parts) } };
}

/** Checks the plan now, and not on first use, so that an adapter that cannot run is reported as skipped. */
function verified(manifest: Manifest): Manifest {
  const { capabilities, faults } = compileManifest(manifest, { layer: "plugin", file: "" });
  const { inputs, steps = [], returns } = capabilities[0] ?? {};
  const lookup = (id: string) => capabilities.find((capability) => capability.id === id);
  const [fault] = faults.length > 0 ? faults : checkPlan({ inputs, steps, output: returns }, { lookup }).faults;
  return fault ? unsupported(describeFault(fault)) : manifest;
}

/** One YAML adapter, `SITE/NAME.yaml`. */
export const unicli: PluginFormat = (document) => {
  if (!document.site || !document.name) return undefined;
  const [site, name] = [toName(toText(document.site)), toName(toText(document.name))];
  const manifests: Manifest[] = [];
  const skipped: Skipped[] = [];
  tryConvert(skipped, `${site}.${name}`, () => manifests.push(verified(toManifest(document, site, name))));
  return [{ name: site, manifests, skipped }];
};
