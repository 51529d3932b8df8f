import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/**
 * One small process for each runner. It is told the process groups that are running (`= 1 2`, or `+ 3` for one more),
 * and ends them when its pipe closes, which the system sees to however the runner dies.
 */
const WATCHDOG = `trap '' HUP INT TERM
while read -r sign ids; do
  if [ "$sign" = + ]; then groups="$groups $ids"; else groups=$ids; fi
done
for group in $groups; do kill -s KILL -- "-$group" || kill -s KILL "$group"; done`;

const groups = new Set<number>();
let pipe: Socket | undefined;

/** The watchdog's pipe. It is started with Node's own `spawn`, as it must neither be waited for nor cleaned up. */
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
 * Put before a command, with the watchdog's pipe as descriptor 3, this registers the process and then becomes the
 * command. The pipe cannot close while the process holds it, so there is no moment at which a dying runner would leave
 * it behind. The arguments pass through untouched: the shell never reads them as script.
 */
export const SELF_REGISTERING = ["/bin/sh", "-c", 'echo + $$ >&3; exec "$@" 3>&-', "behest"];

/** The shell drops variables whose names it cannot hold, and macOS those of its loader, so `env` sets them again. */
export function restoringVariables(env: Record<string, string>): string[] {
  const lost = Object.keys(env).filter((name) => /\W|^\d|^DYLD_/.test(name));
  return lost.length > 0 ? ["/usr/bin/env", "--", ...lost.map((name) => `${name}=${env[name]}`)] : [];
}

const report = () => void watchdogPipe().write(`= ${[...groups].join(" ")}\n`);

/** Ends this process group if the runner dies, until the function that it returns is called. */
export function watch(pid: number, { registersItself = false } = {}): () => void {
  groups.add(pid);
  if (!registersItself) report();
  return () => {
    groups.delete(pid);
    report();
  };
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}
