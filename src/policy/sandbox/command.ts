// The sandbox that scripts run in. Start here, with the bubblewrap command line that makes it. proof.ts tries it out on
// this machine, and the small programs that run around a script are in templates/sandbox/.

import { lstatSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, relative, sep } from "node:path";
import { packageFile } from "../../home/files.ts";
import type { Env } from "../../home/home.ts";
import { isInside, realPath } from "../../home/paths.ts";
import { systemCallFilter } from "./system-calls.ts";

/** A folder of the user's that a script sees. With `overlay`, what it writes there goes to `upper` instead. */
export interface SharedFolder {
  path: string;
  overlay?: { upper: string; work: string };
}

/** What a script sees besides the system. All paths are absolute, with their links followed. */
export interface SandboxView {
  cwd: string;
  shared: SharedFolder[];
  /** Each of these is covered by its `standIn`. */
  hiddenFiles: { path: string; standIn: string }[];
  /** These look empty. */
  hiddenFolders: string[];
}

export interface Command {
  argv: string[];
  env: Record<string, string>;
}

/** The sizes of a script's temporary folder, which is in memory, and of any one file that it writes. */
export const SANDBOX_BYTES = { temporary: 2 ** 30, file: 2 ** 32 };
/** Where templates/sandbox/ is in the sandbox. No working folder can be in the way there. */
export const HELPERS = "/dev/behest";

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
/** People keep projects, settings and databases in these. */
const PRIVATE_SYSTEM_FOLDERS = ["/usr/src", "/usr/local/src", "/usr/local/etc", "/usr/local/var"];
const NEEDED_OF_ETC = ["passwd", "group", "localtime", "alternatives", "ld.so.cache", "os-release", "magic", "fonts"];
const USUAL_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];
const KEPT_VARIABLES = /^(LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME)$/;

/** Root owns the devices that the sandbox shares with the machine, and could change their modes if they were writable. */
const WITH_READ_ONLY_DEVICES = ["unshare", "--mount", "sh", "-c", 'mount -no remount,bind,ro /dev && exec "$@"', "sh"];
/** A user namespace would close other users' files to root, so root gives up its powers instead, bar those over files. */
const AS_ROOT = ["--cap-drop", "ALL", "--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"];
const AS_USER = ["--unshare-user", "--disable-userns"];
const APART_FROM_THE_MACHINE = [
  ...["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
  ...["--new-session", "--die-with-parent", "--as-pid-1"],
  // enter.sh gives the filter as this descriptor.
  ...["--seccomp", "4"],
];

const isSystemPath = (path: string): boolean => SYSTEM_FOLDERS.some((folder) => isInside(folder, path));
const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** The user's language and time zone, and nothing else of theirs. */
export function cleanEnvironment(inherited: Env): Record<string, string> {
  const kept = Object.entries(inherited).filter(([name, value]) => value && KEPT_VARIABLES.test(name));
  return { ...Object.fromEntries(kept), TERM: "dumb", NO_COLOR: "1", PAGER: "cat" };
}

function environment(inherited: Env, { shared }: SandboxView): Record<string, string> {
  const systemPath = (inherited.PATH ?? "").split(delimiter).filter(isSystemPath);
  const seesHome = shared.some(({ path }) => isInside(path, realPath(homedir())));
  return {
    ...cleanEnvironment(inherited),
    PATH: [...new Set([...systemPath, ...USUAL_PATH, dirname(process.execPath)])].join(delimiter),
    // A home that only seemed to be there would swallow what a script saves in it.
    HOME: seesHome ? realPath(homedir()) : "/nonexistent",
    TMPDIR: shared.some(({ path }) => path === "/tmp") ? "/dev/shm" : "/tmp",
    // Left to themselves, these programs write things that nobody asked for: an index, a cache, a file's owner.
    GIT_OPTIONAL_LOCKS: "0",
    PYTHONDONTWRITEBYTECODE: "1",
    TAR_OPTIONS: "--no-same-owner",
  };
}

function systemMounts(): string[] {
  const folders = SYSTEM_FOLDERS.flatMap((path) =>
    entryAt(path)?.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind-try", path, path],
  );
  const settings = NEEDED_OF_ETC.flatMap((name) => ["--ro-bind-try", `/etc/${name}`, `/etc/${name}`]);
  return [...folders, ...settings];
}

/** The folders that are replaced by empty, read-only ones before the user's own are put in. */
function emptiedFolders({ cwd }: SandboxView): string[] {
  const inSystem = [...PRIVATE_SYSTEM_FOLDERS, realPath(homedir())].filter(isSystemPath);
  // Around a working folder in /tmp, a write to `../name` must fail, and not vanish with the temporary folder.
  const aroundCwd = isInside("/tmp", cwd) ? [join("/tmp", relative("/tmp", cwd).split(sep)[0] ?? "")] : [];
  return [...inSystem, ...aroundCwd].filter((path) => path !== "/tmp" && entryAt(path)?.isDirectory());
}

function mounts(view: SandboxView): string[] {
  const { shared, hiddenFiles, hiddenFolders } = view;
  const isCovered = (path: string) => shared.some((folder) => isInside(folder.path, path));
  const emptied = emptiedFolders(view).filter((path) => !isCovered(path));
  const temporary = (path: string) => ["--size", String(SANDBOX_BYTES.temporary), "--perms", "1777", "--tmpfs", path];
  // A Node from a version manager lies in the home folder.
  const ownNode = isSystemPath(process.execPath) ? [] : ["--ro-bind", process.execPath, process.execPath];
  return [
    ...systemMounts(),
    ...temporary("/tmp"),
    ...emptied.flatMap((path) => ["--tmpfs", path]),
    ...ownNode,
    ...["--dir", view.cwd],
    ...shared.flatMap(({ path, overlay }) =>
      overlay ? ["--overlay-src", path, "--overlay", overlay.upper, overlay.work, path] : ["--ro-bind", path, path],
    ),
    ...hiddenFolders.flatMap((path) => ["--tmpfs", path]),
    ...hiddenFiles.flatMap(({ path, standIn }) => ["--ro-bind", standIn, path]),
    ...[
      "--proc",
      "/proc",
      "--dev",
      "/dev",
      ...temporary("/dev/shm"),
      "--ro-bind",
      packageFile("templates", "sandbox"),
      HELPERS,
    ],
    ...[...emptied, ...hiddenFolders, "/proc", "/dev", "/"].flatMap((path) => ["--remount-ro", path]),
  ];
}

/** The command that runs `argv` in the sandbox that this bubblewrap makes. */
export function sandboxCommand(bubblewrap: string, view: SandboxView, argv: string[], inherited: Env): Command {
  const filter = systemCallFilter()?.toString("hex").replace(/../g, "\\x$&") ?? "";
  const enter = ["bash", packageFile("templates", "sandbox", "enter.sh"), filter];
  const start =
    process.getuid?.() === 0 ? [...WITH_READ_ONLY_DEVICES, bubblewrap, ...AS_ROOT] : [bubblewrap, ...AS_USER];
  const supervise = ["bash", `${HELPERS}/supervise.sh`, String(SANDBOX_BYTES.file / 1024)];
  return {
    argv: [...enter, ...start, ...APART_FROM_THE_MACHINE, ...mounts(view), "--chdir", view.cwd, ...supervise, ...argv],
    env: environment(inherited, view),
  };
}
