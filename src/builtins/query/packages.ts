import { optionalDependencies } from "../../../package.json" with { type: "json" };
import { BehestError } from "../../core/errors.ts";

const PACKAGE = `@duckdb/node-api@${optionalDependencies["@duckdb/node-api"]}`;

/** Loads a module that needs DuckDB's package, which is optional. */
export async function withDuckDb<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.endsWith("MODULE_NOT_FOUND")) throw error;
    throw new BehestError("config_error", "data.query needs DuckDB, which is not installed.", {
      cause: error,
      suggestion: `Run \`npm install --include=optional ${PACKAGE}\` where behest is installed, with --global if behest is.`,
    });
  }
}
