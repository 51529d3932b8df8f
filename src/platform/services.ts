// Where the system's service manager keeps a user's service, and how it is told to start and stop it.
// See systemctl(1) and launchctl(1).

import { join } from "node:path";
import { quoteWord } from "../core/text.ts";
import { isLinux, isMacOs } from "./index.ts";
import { launchdAgent, type Service, systemdUnit } from "./service-files.ts";

export interface ServicePlace {
  manager: "systemd" | "launchd";
  name: string;
  file: string;
  /** The link that `systemctl enable` would make. */
  link?: string;
  write(service: Service): string;
  start: string;
  stop: string;
}

/** The user's home, and `XDG_CONFIG_HOME` if that is set. */
interface UserFolders {
  home: string;
  config?: string;
}

export type ServiceManager = (name: string, user: UserFolders) => ServicePlace;

export const systemd: ServiceManager = (name, { home, config }) => {
  const folder = join(config || join(home, ".config"), "systemd", "user");
  return {
    manager: "systemd",
    name,
    file: join(folder, `${name}.service`),
    link: join(folder, "default.target.wants", `${name}.service`),
    write: systemdUnit,
    start: `systemctl --user daemon-reload && systemctl --user restart ${name}`,
    stop: `systemctl --user stop ${name} && systemctl --user daemon-reload`,
  };
};

export const launchd: ServiceManager = (name, { home }) => {
  const label = `local.${name}`;
  const file = join(home, "Library", "LaunchAgents", `${label}.plist`);
  const stop = `launchctl bootout gui/$(id -u)/${label}`;
  // launchd refuses to load a service that it has already, so one from an earlier install is removed first.
  const start = `{ ${stop} 2>/dev/null; launchctl bootstrap gui/$(id -u) ${quoteWord(file)}; }`;
  return { manager: "launchd", name: label, file, write: launchdAgent, start, stop };
};

export const serviceManager = isLinux ? systemd : isMacOs ? launchd : undefined;
