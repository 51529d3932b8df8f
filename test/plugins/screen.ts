import { once } from "node:events";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { until } from "../support/lab.ts";
import { missing } from "./support.ts";

export const lacksScreen = ["Xvfb", "openbox", "xdotool", "wmctrl"].some(missing);

/** An X server of the test's own, with a window manager. `start` runs a program on it until the test ends. */
export async function screen(home) {
  const env = { PATH: process.env.PATH, HOME: home, LC_ALL: "C.UTF-8" };
  function start(program, ...args) {
    const child = execa(program, args, { env, extendEnv: false, reject: false });
    onTestFinished(async () => void (child.kill() && (await child)));
    return child;
  }
  // Xvfb takes a free display, and prints its number once it is ready.
  const [number] = await once(
    start("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "800x600x24").stdout,
    "data",
  );
  env.DISPLAY = `:${Number(String(number))}`;
  start("openbox");
  const ask = (program, ...args) => execa(program, args, { env, extendEnv: false, reject: false });
  await until(async () => (await ask("wmctrl", "-m")).exitCode === 0);
  return { DISPLAY: env.DISPLAY, start, ask };
}
