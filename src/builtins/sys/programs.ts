// The programs on this machine: those that are installed, those that are running, and the ports that they listen on.
import { CallFailure } from "../../core/call-failure.ts";
import { listPorts, listProcesses, type ReadLines } from "../../platform/processes.ts";
import { findProgram } from "../../platform/programs.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";

function linesFor({ session, signal }: CallWith): ReadLines {
  return async (program, args, okCodes = [0]) => {
    const { execa } = await import("execa");
    const env = session.environment({ LC_ALL: "C" });
    const run = await execa(program, args, { env, extendEnv: false, cancelSignal: signal, lines: true, reject: false });
    if (okCodes.includes(run.exitCode ?? -1)) return run.stdout;
    throw new CallFailure(`${program} failed: ${run.stderr.join(" ") || run.shortMessage}`, {
      suggestion: `Check that \`${program} ${args.join(" ")}\` works in a shell.`,
    });
  };
}

export async function processes(call: BuiltinCall<"sys.processes">) {
  const { name = "", sort, limit } = call.args;
  return (await listProcesses(linesFor(call)))
    .filter((row) => row.name.toLowerCase().includes(name.toLowerCase()))
    .sort((a, b) => b[sort] - a[sort])
    .slice(0, limit);
}

export async function ports(call: BuiltinCall<"sys.ports">) {
  const listeners = await listPorts(linesFor(call), call.session.home.inherited);
  if (!listeners) throw new CallFailure("Listing ports needs ss or lsof.", { suggestion: "Install iproute2 or lsof." });
  const wanted = call.args.port;
  return listeners.filter(({ port }) => wanted === undefined || port === wanted).sort((a, b) => a.port - b.port);
}

export async function which({ args, session }: BuiltinCall<"sys.which">) {
  const path = findProgram(args.program, session.environment()) ?? null;
  return { installed: path !== null, path };
}
