import { existsSync } from "node:fs";
import type { Catalog } from "../catalog/catalog.ts";
import { BehestError, describeFault, type Fault } from "../errors.ts";
import { didYouMean } from "../expression/suggest.ts";
import { expandPath } from "../home/files.ts";
import type { Capability } from "../plan/capability.ts";
import type { Context } from "./context.ts";

export function noSuchCapability(catalog: Catalog, id: string): BehestError {
  if (!catalog.isEnabled(id)) {
    return new BehestError("resource_not_found", `${id} is switched off.`, {
      suggestion: "Remove it from `disabled` in config.yaml.",
    });
  }
  if (catalog.summaries(id).length > 0) {
    return new BehestError("resource_not_found", `\`${id}\` is a group of capabilities, not one of them.`, {
      suggestion: `See them with \`behest list ${id}\`.`,
    });
  }
  // The fault of one capability in a manifest says nothing about another.
  const concerns = ({ place }: Fault) =>
    !place.includes(": capabilities.") || place.includes(`.${id.split(".").at(-1)}`);
  const unloaded = catalog.faults().filter(concerns).slice(0, 3).map(describeFault);
  const paths = [...catalog.ids(), ...catalog.namespaces().map(({ name }) => name)];
  return new BehestError("resource_not_found", `There is no capability or namespace \`${id}\`.`, {
    suggestion: [
      didYouMean(id, paths) ?? `Try \`behest search "${id.replaceAll(".", " ")}"\`.`,
      ...unloaded.map((fault) => `It may be in what did not load: ${fault}`),
    ].join("\n"),
  });
}

export function requireCapability(catalog: Catalog, id: string): Capability {
  const capability = catalog.get(id);
  if (!capability) throw noSuchCapability(catalog, id);
  return capability;
}

/** Whether a plan is named by its file. Agents send definitions, and never have behest read a file for them. */
export function isPlanFile({ actor, catalog, cwd }: Context, reference: string): boolean {
  if (actor.agent || !/[./]/.test(reference) || catalog.get(reference)) return false;
  return /^\.|\/|\.(ya?ml|json)$/i.test(reference) || existsSync(expandPath(reference, cwd));
}
