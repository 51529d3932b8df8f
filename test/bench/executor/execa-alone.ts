import { execa } from "execa";
import { prepare as prepareFloor } from "./floor.ts";
import { argvOf } from "./workloads.ts";

/** The floor, with execa in the place of `execFile`. What behest takes beyond this is its own. */
export function prepare(steps, folder) {
  return prepareFloor(steps, folder, async (step) => {
    const [program, ...args] = argvOf(step);
    return (await execa(program, args, { stdin: "ignore" })).stdout;
  });
}
