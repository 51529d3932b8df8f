import { checkManifest } from "../catalog/compile.ts";
import { describeFault } from "../core/errors.ts";
import type { Manifest } from "../plan/capability.ts";
import type { Imported } from "./source.ts";

/** How many commands a manifest offers, its passthrough included. */
export const countCapabilities = ({ capabilities, passthrough }: Manifest): number =>
  Object.values(capabilities).filter(({ hidden }) => !hidden).length + (passthrough ? 1 : 0);

/** An import with each entry that fails the check moved to `skipped`, under its first fault. */
export function dropInvalid(imported: Imported): Imported {
  const reasons = new Map<string, string>();
  const manifests = imported.manifests.flatMap((written) => {
    const { manifest, faults } = checkManifest(written);
    for (const fault of faults) {
      const what = [written.namespace, ...(manifest ? fault.path.slice(1, 2) : [])].join(".");
      if (!reasons.has(what)) reasons.set(what, describeFault(fault));
    }
    return manifest && countCapabilities(manifest) > 0 ? manifest : [];
  });
  return { manifests, skipped: [...imported.skipped, ...[...reasons].map(([what, reason]) => ({ what, reason }))] };
}
