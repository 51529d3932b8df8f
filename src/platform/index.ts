// All that differs between Linux and macOS. No other folder asks which system it is on.
//
//   programs.ts      finds a program           watchdog.ts      starts and ends a program's process group
//   processes.ts     lists processes and ports lock-holder.ts   finds who has a database locked
//   desktop.ts       a browser, a notification services.ts      systemd and launchd
//   network-disk.ts  tells a shared disk

/** Any system other than these two is treated as a Unix with none of their extras. */
export const isLinux = process.platform === "linux";
export const isMacOs = process.platform === "darwin";

/** As people write it. */
export const SYSTEM_NAME: string = isLinux ? "Linux" : isMacOs ? "macOS" : process.platform;

/** bubblewrap needs Linux's namespaces. */
export const canSandbox = isLinux;

/** Where `pip install --user` puts packages, from the user's home. On macOS that depends on which Python it is. */
export const PYTHON_USER_FOLDER = isLinux ? ".local" : undefined;
