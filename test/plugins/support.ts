import { readFileSync } from "node:fs";
import { packageFile } from "../../src/home/files.ts";
import { findProgram } from "../../src/platform/programs.ts";
import { sandbox } from "../support/sandbox.ts";

export const missing = (program) => !findProgram(program, process.env);

/** A home with one curated manifest. `call` gives a capability's output, and throws if it fails. */
export async function withManifest(name, variables = {}) {
  const box = sandbox(variables);
  box.writeHome(`capabilities/${name}.yaml`, readFileSync(packageFile("plugins", `${name}.yaml`), "utf8"));
  const behest = await box.open();
  async function call(id, args = {}) {
    const { job } = await behest.run(`${name}.${id}`, args, { yes: true });
    if (job.status !== "succeeded") throw new Error(job.steps[0].error.message);
    return job.output;
  }
  return { ...box, call };
}
