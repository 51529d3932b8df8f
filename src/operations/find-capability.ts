import type { Catalog } from "../catalog/catalog.ts";
import { BehestError, describeFault, type Fault } from "../core/errors.ts";
import { didYouMean } from "../core/suggest.ts";
import { matchesWildcard } from "../core/wildcard.ts";
import type { Capability } from "../plan/capability.ts";

/** The entry of `disabled` that switches a capability off together with others, if there is one. */
export const disablingPattern = ({ home }: Catalog, id: string): string | undefined =>
  home.config.disabled?.find((pattern) => pattern !== id && matchesWildcard(pattern, id));

export function noSuchCapability(catalog: Catalog, id: string): BehestError {
  if (!catalog.isEnabled(id)) {
    const pattern = disablingPattern(catalog, id);
    const cause = pattern ? ` by the pattern \`${pattern}\`` : "";
    return new BehestError("resource_not_found", `${id} is switched off${cause}.`, {
      suggestion: `Remove ${pattern ? "that" : "it"} from \`disabled\` in config.yaml.`,
    });
  }
  if (catalog.summaries(id).length > 0) {
    return new BehestError("resource_not_found", `\`${id}\` is a group of capabilities, not one of them.`, {
      suggestion: `See them with \`behest list ${id}\`.`,
    });
  }
  // The fault of one capability in a manifest says nothing about another.
  const concerns = ({ place }: Fault) =>
    !place.includes(": capabilities.") ||
    `${place.split(": capabilities").at(-1)}.`.includes(`.${id.split(".").at(-1)}.`);
  const unloaded = catalog.faults().filter(concerns).slice(0, 3).map(describeFault);
  const paths = [...catalog.ids(), ...catalog.namespaces().map(({ name }) => name)];
  // People leave the namespace out, as in `status` for git.status.
  const whole = paths.filter((path) => path.endsWith(`.${id}`)).slice(0, 3);
  const nearest = whole.length > 0 ? `did you mean \`${whole.join("` or `")}\`?` : didYouMean(id, paths);
  return new BehestError("resource_not_found", `There is no capability or namespace \`${id}\`.`, {
    suggestion: [
      ...(catalog.trustAdvice ? [catalog.trustAdvice] : []),
      nearest ?? `Try \`behest search "${id.replaceAll(".", " ")}"\`.`,
      ...unloaded.map((fault) => `It may be in what did not load: ${fault}`),
    ].join("\n"),
  });
}

export function requireCapability(catalog: Catalog, id: string): Capability {
  const capability = catalog.get(id);
  if (!capability) throw noSuchCapability(catalog, id);
  return capability;
}
