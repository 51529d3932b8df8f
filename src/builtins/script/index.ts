// Scripts whose effect is enforced by the sandbox of policy/sandbox/. Start here.
//
//   view.ts, run.ts, limits.ts   what a script sees, and running it      overlay.ts      a run that may change files
//   differences.ts, changes.ts   what that run did                       apply.ts        doing the same for real
//   forecast.ts                  that run as part of a preview           run-folder.ts   where it waits for approval

import { BehestError } from "../../core/errors.ts";
import type { Command } from "../../policy/sandbox/command.ts";
import { INSTALL_ADVICE, sandboxOf } from "../../policy/sandbox/proof.ts";
import type { Builtin } from "../builtin.ts";
import { inOrder } from "../files/in-order.ts";
import { asText } from "./output.ts";
import { runScript, type ScriptCall, sandboxed, unsandboxed } from "./run.ts";
import { viewOf } from "./view.ts";

type Output = ReturnType<Builtin<"script.read">>;

async function outputOf(call: ScriptCall, command: Command): Output {
  const spool = call.session.blobs.spool();
  try {
    await runScript(call, command, (chunk) => spool.write(chunk));
    return (await asText(call, await spool.finish("text"))) as Awaited<Output>;
  } finally {
    spool.discard();
  }
}

/** Only a script that was judged, and approved, as one of unknown effect may run with no sandbox. */
function runWithoutSandbox(call: ScriptCall, problem: string): Output {
  if (call.capability.effect === "unknown") return outputOf(call, unsandboxed(call));
  throw new BehestError("denied", `The script did not run, because ${problem}.`, { suggestion: INSTALL_ADVICE });
}

export async function read(call: ScriptCall): Output {
  const { bubblewrap, problem } = sandboxOf(call.session.home);
  if (bubblewrap === undefined) return runWithoutSandbox(call, problem);
  return outputOf(call, sandboxed(call, bubblewrap, await viewOf(call)));
}

export function change(call: ScriptCall): Output {
  return inOrder(call, async () => {
    const { bubblewrap, problem } = sandboxOf(call.session.home);
    if (bubblewrap === undefined) return runWithoutSandbox(call, problem);
    const { applyScript } = await import("./apply.ts");
    return (await applyScript(call, bubblewrap)) as Awaited<Output>;
  });
}
