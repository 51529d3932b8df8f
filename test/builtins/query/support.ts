import { library } from "../../support/library.ts";

export const hasDuckDb = await import("@duckdb/node-api").then(Boolean, () => false);

/** A sandbox whose `query` gives a query's rows, and whose `attempt` gives what any call came to, with its notices. */
export async function queries(options = {}, variables = {}) {
  const box = await library(options, variables);
  const query = (sql, tables = {}, params = undefined) =>
    box.call("data.query", { sql, tables, ...(params && { params }) });
  async function attempt(id, args) {
    const { job } = await box.behest.run(id, args, { yes: true });
    const error = job.steps.find((step) => step.error)?.error;
    return error ? { error: error.message } : { rows: job.output, notices: job.notices ?? [] };
  }
  return { ...box, query, attempt };
}
