import { sandbox } from "./sandbox.ts";

/** A sandbox whose `call` runs one capability and gives its output, or throws its error. */
export async function library(options = {}, variables = {}) {
  const box = sandbox(variables);
  const behest = await box.open(options);
  async function call(id, args = {}) {
    const { job } = await behest.run(id, args, { yes: true });
    if (job.status === "succeeded") return job.output;
    const { message, suggestion } = job.steps.find((step) => step.error)?.error ?? job.error;
    throw new Error(`${message} ${suggestion}`);
  }
  return { ...box, behest, call };
}
