import { createHash } from "node:crypto";
import { isFields, mapValues, toJson, type Value } from "../core/value.ts";
import { typeOf } from "../expression/types.ts";
import { type Capability, type CapabilityDefinition, type Manifest, passthroughId } from "../plan/capability.ts";
import { exactly } from "../plan/check.ts";
import { capabilityShape, manifestHeadShape } from "../plan/manifest-schema.ts";
import { dottedName, parsePlan, parseShape, type ShapeFault, shapeFault } from "../plan/plan-schema.ts";
import type { Compiled } from "../store/catalog.ts";

type CapabilityOrigin = Capability["origin"];
type CompileResult = Omit<Compiled, "faults"> & { faults: ShapeFault[] };

const DRIVERS = ["exec", "http", "mcp", "steps", "builtin"] as const;
const PROSE_KEYWORDS = new Set(["description", "title", "examples", "example"]);

const sortedKeys = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.map(sortedKeys);
  if (!isFields(value)) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, part]) => [key, sortedKeys(part)]));
};

/** A schema without its prose. A property that is itself called `description` is a schema, and stays. */
function withoutProse(schema: unknown, keysAreNames = false): unknown {
  if (Array.isArray(schema)) return schema.map((part) => withoutProse(part));
  if (!isFields(schema)) return schema;
  const kept = Object.entries(schema).filter(([key]) => keysAreNames || !PROSE_KEYWORDS.has(key));
  return mapValues(Object.fromEntries(kept), (part, key) => {
    if (keysAreNames) return withoutProse(part);
    return ["default", "enum", "const"].includes(key) ? part : withoutProse(part, key === "properties");
  });
}

/** Fills in the defaults, and hashes what the capability takes, gives and does. Rewording it keeps the hash. */
function toCapability(id: string, definition: CapabilityDefinition, origin: CapabilityOrigin): Capability {
  // A named plan starts from the mildest effect, which its steps then raise.
  const { description = "", inputs = {}, effect = definition.steps ? "read" : "unknown" } = definition;
  const idempotent = definition.idempotent ?? (effect === "read" && !definition.steps);
  const { exec, http, mcp, builtin, returns, select, uses_model, output, runs_on, expect } = definition;
  const steps = definition.steps?.map(({ description, ...step }) => step);
  const behaviour = {
    effect,
    idempotent,
    exec,
    http,
    mcp,
    builtin,
    steps,
    returns,
    select,
    uses_model,
    runs_on,
    expect,
  };
  const hashed = sortedKeys([withoutProse(inputs, true), withoutProse(output), behaviour]);
  const hash = createHash("sha256").update(toJson(hashed)).digest("hex").slice(0, 16);
  return { ...definition, id, description, inputs, effect, idempotent, hash, origin };
}

function checkDefinition(definition: CapabilityDefinition): ShapeFault[] {
  const drivers = DRIVERS.filter((driver) => definition[driver] !== undefined);
  if (drivers.length !== 1) {
    return [
      shapeFault([], `needs exactly one of exec, http, mcp and steps, and has ${drivers.join(" and ") || "none"}`),
    ];
  }
  if (definition.expect && definition.steps) return [shapeFault(["expect"], "cannot be used with `steps`")];
  const inputs = exactly(definition.inputs ?? {});
  const check = (key: "exec" | "http" | "mcp" | "select" | "expect" | "summary", scope: object) =>
    typeOf((definition[key] ?? null) as Value, { inputs, ...scope }).faults.map(({ place, message, suggestion }) =>
      shapeFault([key, ...place.split(/[.[\]]+/).filter(Boolean)], message, suggestion),
    );
  return [
    ...(["exec", "http", "mcp"] as const).flatMap((driver) => check(driver, { secrets: {} })),
    ...check("select", { result: {}, response: {}, exit_code: {}, stderr: {} }),
    ...check("summary", {}),
    ...check("expect", { output: definition.output ?? {} }),
  ];
}

const passthrough = (argv: string[]): CapabilityDefinition => ({
  description: `Run ${argv.join(" ")} with any arguments`,
  hidden: true,
  inputs: { args: { type: "array", items: { type: "string" }, default: [] } },
  exec: { argv: [...argv, "${{ inputs.args }}"] },
});

/** A manifest without its faulty capabilities, or none if its own keys are at fault. */
export function checkManifest(data: unknown): { manifest?: Manifest; faults: ShapeFault[] } {
  const { data: head, faults } = parseShape(manifestHeadShape, data);
  if (!head) return { faults };
  const { $schema, capabilities, ...rest } = head;
  const valid = Object.entries(capabilities).flatMap(([name, entry]) => {
    const { data: definition, faults: shapeFaults } = parseShape(capabilityShape, entry);
    const found = [...parseShape(dottedName, name).faults, ...(definition ? checkDefinition(definition) : shapeFaults)];
    for (const { path, message, suggestion } of found) {
      faults.push(shapeFault(["capabilities", name, ...path], message, suggestion));
    }
    return definition && found.length === 0 ? [[name, definition] as const] : [];
  });
  return { manifest: { ...rest, capabilities: Object.fromEntries(valid) }, faults };
}

/** What manifests that have passed the check define. */
export function compileChecked(manifests: Manifest[], origin: CapabilityOrigin): Omit<Compiled, "faults"> {
  const capabilities = manifests.flatMap(
    ({ namespace, description, passthrough: argv, capabilities, ...conditions }) => {
      const definitions = Object.entries(capabilities).map(([name, definition]) => ({
        id: `${namespace}.${name}`,
        definition,
      }));
      if (argv) definitions.push({ id: passthroughId(namespace), definition: passthrough(argv) });
      return definitions.map(({ id, definition }) => toCapability(id, { ...conditions, ...definition }, origin));
    },
  );
  return {
    capabilities,
    namespaces: manifests.map(({ namespace, description = "" }) => ({ name: namespace, description })),
  };
}

export function compileManifest(data: unknown, origin: CapabilityOrigin): CompileResult {
  const { manifest, faults } = checkManifest(data);
  return { ...compileChecked(manifest ? [manifest] : [], origin), faults };
}

/** A plan file as the capability `workflow.NAME`. */
export function compileNamedPlan(name: string, data: unknown, origin: CapabilityOrigin): CompileResult {
  const { definition, faults } = parsePlan(data);
  faults.push(...parseShape(dottedName, name).faults);
  if (!definition || faults.length > 0) return { capabilities: [], namespaces: [], faults };
  const { description, examples, inputs, steps, output: returns } = definition;
  return {
    capabilities: [toCapability(`workflow.${name}`, { description, examples, inputs, steps, returns }, origin)],
    namespaces: [{ name: "workflow", description: "Named plans" }],
    faults,
  };
}
