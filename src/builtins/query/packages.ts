import { BehestError } from "../../core/errors.ts";
import { commandToAdd } from "../../home/installation.ts";

/** Loads a module that needs DuckDB's package, which is optional. */
export async function withDuckDb<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.endsWith("MODULE_NOT_FOUND")) throw error;
    throw new BehestError("config_error", "data.query needs DuckDB, which is not installed.", {
      cause: error,
      suggestion: `Run \`${commandToAdd(["@duckdb/node-api"])}\`.`,
    });
  }
}
