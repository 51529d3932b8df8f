import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const homePath = (env: Record<string, string | undefined>): string =>
  resolve(env.BEHEST_HOME || join(homedir(), ".behest"));
