import { peerDependencies } from "../../package.json" with { type: "json" };
import { BehestError } from "../core/errors.ts";
import { commandToAdd } from "../home/installation.ts";

const PACKAGES = Object.keys(peerDependencies).filter((name) => name.startsWith("@temporalio/"));

/** Loads a module that needs Temporal's packages, which are optional. */
export async function withTemporal<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    // Every other package is bundled, so a missing module is one of Temporal's.
    if (!(error as NodeJS.ErrnoException).code?.endsWith("MODULE_NOT_FOUND")) throw error;
    throw new BehestError("config_error", "This needs Temporal's packages, which are not installed.", {
      cause: error,
      suggestion: `Run \`${commandToAdd(PACKAGES)}\`.`,
    });
  }
}
