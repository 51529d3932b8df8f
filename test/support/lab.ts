import { spawnSync } from "node:child_process";
import { vi } from "vitest";
import { sandbox } from "./sandbox.ts";

const shell = (effect, script, more = {}) => ({
  description: script,
  effect,
  inputs: { name: { type: "string", default: "" } },
  exec: { argv: ["sh", "-c", script, "sh", "${{ inputs.name }}"] },
  ...more,
});

const MARK = 'echo "$1" >> marks';
const HOLD = `${MARK}; echo $$ > "$1.pid"; echo "holding $1"; until [ -e go ]; do sleep 0.02; done`;

/** A sandbox whose capabilities leave a mark each time that they run, and wait or fail until the file `go` exists. */
export function lab(capabilities = {}, variables = {}) {
  const box = sandbox(variables);
  box.writeHome("capabilities/lab.yaml", {
    namespace: "lab",
    capabilities: {
      mark: shell("write", `${MARK}; echo "$1"`),
      look: shell("read", `${MARK}; echo "$1"`),
      flaky: shell("write", '[ -e go ] || { echo "not yet" >&2; exit 3; }; echo "$1"'),
      hold_read: shell("read", HOLD),
      hold_write: shell("write", HOLD),
      ...capabilities,
    },
  });
  const marks = () => (box.exists("marks") ? box.read("marks").trim().split("\n") : []);
  return {
    ...box,
    marks,
    go: () => box.write("go", ""),
    /** Waits until a `hold` step of this name is running, and gives its process id. */
    holding: (name) => until(() => box.exists(`${name}.pid`) && Number(box.read(`${name}.pid`))),
  };
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 40_000, interval: 15 });

export const step = (id, use, more = {}) => ({ id, use: `lab.${use}`, with: { name: id }, ...more });

export const statusesOf = ({ steps }) => Object.fromEntries(steps.map(({ id, status }) => [id, status]));

/** A process that has died counts as gone even if nothing has reaped it yet. */
export const isAlive = (pid) =>
  /^[^Z\s]/.test(
    spawnSync("ps", ["-o", "stat=", "-p", `${pid}`])
      .stdout.toString()
      .trim(),
  );
