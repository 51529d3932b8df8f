import { join } from "node:path";
import { sandbox } from "./sandbox.ts";

export const says = (value) => ({ steps: [{ id: "say", value }] });

export const echoes = (text, extra = {}) => ({
  namespace: "shop",
  capabilities: {
    hello: { description: `Greet with ${text}`, effect: "read", exec: { argv: ["echo", text] }, ...extra },
  },
});

/** A sandbox whose `project` writes files into a folder's `.behest/`, and gives the library in that folder. */
export function projects(variables = {}) {
  const box = sandbox(variables);
  async function project(folder, files, { trust = true, ...options } = {}) {
    for (const [path, content] of Object.entries(files)) box.write(join(folder, ".behest", path), content);
    const behest = await box.open({ cwd: join(box.cwd, folder), ...options });
    if (trust) await behest.project.trust({ yes: true });
    return behest;
  }
  return { ...box, project };
}

export const outputOf = async (behest, id, inputs = {}) => (await behest.run(id, inputs, { yes: true })).job.output;
