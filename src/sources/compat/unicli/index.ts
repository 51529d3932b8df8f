import * as z from "zod";
import { compileManifest } from "../../../catalog/compile.ts";
import { describeFault } from "../../../core/errors.ts";
import { mapValues, toText, type Value } from "../../../core/value.ts";
import type { CapabilityDefinition, Manifest } from "../../../plan/capability.ts";
import { checkPlan } from "../../../plan/check.ts";
import { type Effect, gravest } from "../../../plan/effect.ts";
import type { Input } from "../../../plan/inputs.ts";
import { type Skipped, toName } from "../../source.ts";
import { tryConvert } from "../../try-convert.ts";
import {
  hole,
  inputName,
  type PluginFormat,
  parameterShape,
  prose,
  toInput,
  unsupported,
  value,
  word,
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
  description: prose,
  // Uni-CLI takes a map, and its README shows a list.
  args: z.preprocess(
    (args) => (Array.isArray(args) ? Object.fromEntries(args.map((arg) => [arg?.name, arg])) : (args ?? {})),
    z.record(z.string(), argumentShape),
  ),
  pipeline: stagesShape.min(1),
  columns: z.array(word).nullish(),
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
    // Its expressions tell empty text from nothing.
    ...(argument.default === "" && input.type === "string" && !input.enum && { default: "", optional: undefined }),
    format: kind === "path" ? "path" : argument.format,
    minimum,
    maximum,
    pattern,
    minLength,
  };
}

/** An adapter's word stands, unless a method says worse. A search may be a POST, so that method alone does not. */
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
    returns: hole(pipeline.flow.data),
    display:
      columns?.length && pipeline.flow.isList
        ? { columns: columns.map((field) => ({ header: field, field })) }
        : undefined,
  };
  const parts = Object.entries(calls).map(([part, call]) => [`${name}.${part}`, call]);
  return { namespace, capabilities: { [name]: capability, ...Object.fromEntries(parts) } };
}

/** A plan is otherwise checked only when it is used, and an adapter that cannot run should not count as added. */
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
