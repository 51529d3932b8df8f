import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/**
 * A small shell process that kills a runner's programs if the runner dies. It reads the ids of their process groups from
 * a pipe: `= 1 2` replaces the list, and `+ 3` adds to it. The system closes the pipe however the runner ends, and the
 * watchdog then kills every group on its list.
 */
const WATCHDOG = `trap '' HUP INT TERM
while read -r sign ids; do
  if [ "$sign" = + ]; then groups="$groups $ids"; else groups=$ids; fi
done
for group in $groups; do kill -s KILL -- "-$group" || kill -s KILL "$group"; done`;

const groups = new Set<number>();
let pipe: Socket | undefined;

/**
 * The pipe to the watchdog, which starts on first use. It is not started by execa, which would end it with the runner.
 */
export function watchdogPipe(): Socket {
  if (pipe?.writable) return pipe;
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "behest-watchdog"], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    cwd: "/",
    env: {},
  });
  watchdog.on("error", () => {}).unref();
  pipe = (watchdog.stdin as Socket).on("error", () => {}).unref();
  // execa listens to it for each process that is running.
  pipe.setMaxListeners(0);
  return pipe;
}

/**
 * A prefix for a command that has the watchdog's pipe as descriptor 3. It registers the process and then executes the
 * command. The pipe cannot close while the process holds it, so there is no moment at which a dying runner would leave
 * it behind. The arguments pass through untouched: the shell never reads them as script.
 */
export const SELF_REGISTERING = ["/bin/sh", "-c", 'echo + $$ >&3; exec "$@" 3>&-', "behest"];

/**
 * A prefix that sets variables again which the shell drops: those with names that are not valid in it, and DYLD_* on
 * macOS.
 */
export function restoringVariables(env: Record<string, string>): string[] {
  const lost = Object.keys(env).filter((name) => /\W|^\d|^DYLD_/.test(name));
  return lost.length > 0 ? ["/usr/bin/env", "--", ...lost.map((name) => `${name}=${env[name]}`)] : [];
}

const sendGroups = () => void watchdogPipe().write(`= ${[...groups].join(" ")}\n`);

/** Ends this process group if the runner dies, until the function that it returns is called. */
export function watch(pid: number, { registersItself = false } = {}): () => void {
  groups.add(pid);
  if (!registersItself) sendGroups();
  return () => {
    groups.delete(pid);
    sendGroups();
  };
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}
