// `behest serve install`: a user service that starts the server at each login. This only writes and removes files, and
// says which commands make the system act on them at once.

import { hash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { BehestError } from "../core/errors.ts";
import { quoteWord } from "../core/text.ts";
import { toJson } from "../core/value.ts";
import { packageFile, writePrivate } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import type { Context } from "../operations/context.ts";
import { logFile, serveArguments } from "./daemon.ts";
import { checkedUrl } from "./public-url.ts";
import type { ServeOptions } from "./server.ts";
import { launchdAgent, type Service, systemdUnit } from "./service-files.ts";

/** Where a service manager keeps a user's service, and how it is told to start and stop it. */
interface Manager {
  manager: "systemd" | "launchd";
  name: string;
  file: string;
  /** The link that `systemctl enable` would make. */
  link?: string;
  write(service: Service): string;
  start: string;
  stop: string;
}

function managerFor(home: Home, platform: string): Manager {
  const user = home.inherited.HOME || homedir();
  // Each home has a service of its own.
  const name = home.path === join(user, ".behest") ? "behest" : `behest-${hash("sha256", home.path).slice(0, 8)}`;
  if (platform === "linux") {
    const folder = join(home.inherited.XDG_CONFIG_HOME || join(user, ".config"), "systemd", "user");
    return {
      manager: "systemd",
      name,
      file: join(folder, `${name}.service`),
      link: join(folder, "default.target.wants", `${name}.service`),
      write: systemdUnit,
      start: `systemctl --user daemon-reload && systemctl --user restart ${name}`,
      stop: `systemctl --user stop ${name} && systemctl --user daemon-reload`,
    };
  }
  if (platform === "darwin") {
    const label = `local.${name}`;
    const file = join(user, "Library", "LaunchAgents", `${label}.plist`);
    const start = `launchctl bootstrap gui/$(id -u) ${quoteWord(file)}`;
    return {
      manager: "launchd",
      name: label,
      file,
      write: launchdAgent,
      start,
      stop: `launchctl bootout gui/$(id -u)/${label}`,
    };
  }
  throw new BehestError("config_error", "A service can be installed only on Linux or macOS.", {
    suggestion: "Have the system start `behest serve`, or call `behest schedules run-due` every minute.",
  });
}

/** No other variable is copied, since any may be a secret. */
function serviceOf({ home, cwd }: Context, name: string, options: ServeOptions): Service {
  const argv = [process.execPath, packageFile("dist", "cli.cjs"), ...serveArguments(options), `--cwd=${cwd}`];
  const env = { BEHEST_HOME: home.path, BEHEST_DAEMON: "1", PATH: home.inherited.PATH ?? "" };
  const unfit = [...argv, ...Object.values(env)].find((text) => /\p{Cc}/u.test(text));
  if (unfit === undefined) return { name, argv, env, log: logFile(home) };
  throw new BehestError("invalid_argument", `A service's file cannot hold the control character in ${toJson(unfit)}.`, {
    suggestion: "Use another folder or value.",
  });
}

export function installService(context: Context, options: ServeOptions, platform: string = process.platform) {
  const { manager, name, file, link, write, start } = managerFor(context.home, platform);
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

export function uninstallService(home: Home, platform: string = process.platform) {
  const { manager, name, file, link, stop } = managerFor(home, platform);
  const removed = existsSync(file);
  if (link) rmSync(link, { force: true });
  rmSync(file, { force: true });
  return { manager, name, file, removed, stop };
}
