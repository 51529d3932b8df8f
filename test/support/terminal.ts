import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { join as shellWords } from "shlex";
import { expect, onTestFinished, vi } from "vitest";
import { findProgram } from "../../src/platform/programs.ts";
import { signalGroup } from "../../src/platform/watchdog.ts";
import { CLI } from "./sandbox.ts";

/** util-linux's `script` makes the pseudo-terminal. BSD's takes other flags. */
export const hasTerminal = process.platform === "linux" && Boolean(findProgram("script", process.env));

export const KEYS = { up: "\x1b[A", down: "\x1b[B", enter: "\r", ctrlC: "\x03", escape: "\x1b" };

/** Runs the built CLI in a sandbox, at a real pseudo-terminal of 80 columns. */
export function atTerminal({ cwd, env }, args, variables = {}) {
  const command = `stty cols 80 rows 24; echo pid $$; exec ${shellWords([process.execPath, CLI, ...args])}`;
  const child = execa("script", ["--quiet", "--return", "--flush", "--command", command, "/dev/null"], {
    cwd,
    env: { ...env, TERM: "xterm", SHELL: "/bin/sh", ...variables },
    extendEnv: false,
    reject: false,
  });
  let raw = "";
  let seenUpTo = 0;
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    raw += chunk;
  });
  const text = () => stripVTControlCharacters(raw).replaceAll("\r\n", "\n");
  const pid = () => Number(/^pid (\d+)/.exec(text())?.[1]);
  onTestFinished(async () => {
    if (child.exitCode !== null) return;
    // If only its terminal went away, the CLI would write to its home while the sandbox is being removed.
    if (pid()) signalGroup(pid(), "SIGKILL");
    child.kill("SIGKILL");
    await child;
  });

  /** Waits for this to be printed, and gives all that has been printed since the last wait. */
  async function waitFor(expected) {
    await vi.waitFor(() => expect(text().slice(seenUpTo)).toMatch(expected), { timeout: 20_000, interval: 20 });
    const fresh = text().slice(seenUpTo);
    seenUpTo += fresh.length;
    return fresh;
  }
  const press = (...keys) => void child.stdin.write(keys.join(""));

  return {
    raw: () => raw,
    text,
    waitFor,
    press,
    /** Waits for a menu to be drawn, and gives what was printed up to its end. */
    menu: () => waitFor(/What now\?\n[\s\S]*[○●] Cancel\n$/),
    /** Goes to the top of the menu that is open, and then down to this choice, and takes it. */
    async choose(label) {
      const choices = text().split("What now?\n").at(-1).split("\n");
      const at = choices.findIndex((line) => line.slice("  ○ ".length).startsWith(label));
      expect(at, `${label} among ${choices}`).toBeGreaterThanOrEqual(0);
      press(KEYS.up.repeat(choices.length), KEYS.down.repeat(at), KEYS.enter);
      const answer = `What now? ${label}`;
      await vi.waitFor(() => expect(text().slice(seenUpTo)).toContain(answer), { timeout: 20_000, interval: 20 });
      seenUpTo = text().indexOf(answer, seenUpTo) + answer.length;
    },
    signal: (name) => process.kill(pid(), name),
    exitCode: async () => (await child).exitCode,
  };
}
