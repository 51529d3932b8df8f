import { onTestFinished } from "vitest";
import { Session } from "../../src/drivers/session.ts";
import { callCapability } from "../../src/engine/call.ts";
import { Home } from "../../src/home/home.ts";
import { sandbox } from "../support/sandbox.ts";

export const capability = (definition) => ({ id: "test.call", effect: "read", inputs: {}, ...definition });

/** A capability that runs a script with this Node. */
export const node = (script, exec = {}, rest = {}) => ({
  ...rest,
  exec: { ...exec, argv: [process.execPath, "-e", script, "--", ...(exec.argv ?? [])] },
});

/** A session on a sandbox. `call` takes a capability's definition, and `logged` gathers what calls stream. */
export async function sessionOn({ box = sandbox(), env = {}, config, dotenv, agent = false, ...setting } = {}) {
  if (config) box.writeHome("config.yaml", config);
  if (dotenv) box.writeHome(".env", dotenv);
  const home = new Home({ home: box.home, env: { ...box.env, ...env } });
  await home.reload();
  const session = new Session({ home, cwd: box.cwd, root: box.cwd, actor: { name: "ann", agent }, ...setting });
  onTestFinished(async () => {
    await session.close();
    home.db.close();
  });
  const logged = { stdout: "", stderr: "", note: "" };
  const log = (stream, text) => {
    logged[stream] = (logged[stream] ?? "") + text;
  };
  const call = (definition, args = {}, signal = new AbortController().signal) =>
    callCapability(session, capability(definition), args, { signal, log });
  return { box, session, call, logged };
}
