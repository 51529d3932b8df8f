// `behest serve install`: a user service that starts the server at each login. This only writes and removes files, and
// says which commands make the system act on them at once.

import { hash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { BehestError } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
import { packageFile, writePrivate } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import type { Context } from "../operations/context.ts";
import type { Service } from "../platform/service-files.ts";
import { type ServiceManager, type ServicePlace, serviceManager } from "../platform/services.ts";
import { logFile, serveArguments } from "./daemon.ts";
import { checkedUrl } from "./public-url.ts";
import type { ServeOptions } from "./server.ts";

function placeOf(home: Home, manager: ServiceManager | undefined): ServicePlace {
  const user = { home: home.inherited.HOME || homedir(), config: home.inherited.XDG_CONFIG_HOME };
  // Each home has a service of its own.
  const isUsualHome = home.path === join(user.home, ".behest");
  const name = isUsualHome ? "behest" : `behest-${hash("sha256", home.path).slice(0, 8)}`;
  if (manager) return manager(name, user);
  throw new BehestError("config_error", "A service can be installed only on Linux or macOS.", {
    suggestion: "Have the system start `behest serve`, or call `behest schedules run-due` every minute.",
  });
}

/** No other variable is copied, since any may be a secret. */
function serviceOf({ home, cwd }: Context, name: string, options: ServeOptions): Service {
  const argv = [process.execPath, packageFile("dist", "cli.cjs"), ...serveArguments(home, options), `--cwd=${cwd}`];
  const env = { BEHEST_HOME: home.path, BEHEST_DAEMON: "1", PATH: home.inherited.PATH ?? "" };
  const unfit = [...argv, ...Object.values(env)].find((text) => /\p{Cc}/u.test(text));
  if (unfit === undefined) return { name, argv, env, log: logFile(home) };
  throw new BehestError("invalid_argument", `A service's file cannot hold the control character in ${toJson(unfit)}.`, {
    suggestion: "Use another folder or value.",
  });
}

export function installService(context: Context, options: ServeOptions, system = serviceManager) {
  const { manager, name, file, link, write, start } = placeOf(context.home, system);
  if (options.publicUrl !== undefined) checkedUrl(options.publicUrl);
  const service = serviceOf(context, name, options);
  mkdirSync(dirname(service.log), { recursive: true, mode: 0o700 });
  writePrivate(file, write(service));
  if (link) {
    mkdirSync(dirname(link), { recursive: true });
    rmSync(link, { force: true });
    symlinkSync(join("..", basename(file)), link);
  }
  return { manager, name, file, start };
}

export function uninstallService(home: Home, system = serviceManager) {
  const { manager, name, file, link, stop } = placeOf(home, system);
  const removed = existsSync(file);
  if (link) rmSync(link, { force: true });
  rmSync(file, { force: true });
  return { manager, name, file, removed, stop };
}
