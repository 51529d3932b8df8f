// The programs on this machine: those that are installed, those that are running, and the ports that they listen on.
import { basename } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { findProgram } from "../../home/programs.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";

async function outputLines({ session, signal }: CallWith, program: string, args: string[], okCodes = [0]) {
  const { execa } = await import("execa");
  const env = session.environment({ LC_ALL: "C" });
  const run = await execa(program, args, { env, extendEnv: false, cancelSignal: signal, lines: true, reject: false });
  if (okCodes.includes(run.exitCode ?? -1)) return run.stdout;
  throw new CallFailure(`${program} failed: ${run.stderr.join(" ") || run.shortMessage}`, {
    suggestion: `Check that \`${program} ${args.join(" ")}\` works in a shell.`,
  });
}

/** Gives each program's name and not its arguments, which often hold secrets. */
export async function processes(call: BuiltinCall<"sys.processes">) {
  const { name = "", sort, limit } = call.args;
  const columns = ["pid=", "pcpu=", "rss=", "user=", "comm="].flatMap((column) => ["-o", column]);
  return (await outputLines(call, "ps", ["-A", ...columns]))
    .map((line) => {
      const [pid, cpu, kilobytes, user = "", ...command] = line.trim().split(/\s+/);
      // On macOS, ps gives the program's whole path.
      const printed = command.join(" ");
      const program = printed.startsWith("/") ? basename(printed) : printed;
      return { pid: Number(pid), name: program, user, cpu: Number(cpu), memory: Number(kilobytes) * 1024 };
    })
    .filter((row) => row.name.toLowerCase().includes(name.toLowerCase()))
    .sort((a, b) => b[sort] - a[sort])
    .slice(0, limit);
}

function listener(endpoint: string, pid?: string, name?: string) {
  const colon = endpoint.lastIndexOf(":");
  const address = endpoint.slice(0, colon);
  const port = Number(endpoint.slice(colon + 1));
  return { port, address, pid: pid ? Number(pid) : null, name: name ?? null };
}

/** `ss` comes first because it also sees other users' sockets. */
const LISTENERS = {
  ss: async (call: CallWith) =>
    (await outputLines(call, "ss", ["-Hltnp"])).map((line) => {
      // The fourth column is the local address, and the last is such as users:(("node",pid=12,fd=20)).
      const [, name, pid] = /\(\("(.*?)",pid=(\d+)/.exec(line) ?? [];
      const localAddress = line.trim().split(/\s+/)[3] ?? "";
      return listener(localAddress, pid, name);
    }),
  async lsof(call: CallWith) {
    // Each line is a letter and a value, and a process's lines come before those of its sockets.
    const latest: Record<string, string> = {};
    return (await outputLines(call, "lsof", ["-nP", "-iTCP", "-sTCP:LISTEN", "-Fpcn"], [0, 1])).flatMap((line) => {
      latest[line.charAt(0)] = line.slice(1);
      return line.startsWith("n") ? [listener(line.slice(1), latest.p, latest.c)] : [];
    });
  },
};

export async function ports(call: BuiltinCall<"sys.ports">) {
  const installed = Object.entries(LISTENERS).find(([name]) => findProgram(name, call.session.home.inherited));
  if (!installed) throw new CallFailure("Listing ports needs ss or lsof.", { suggestion: "Install iproute2 or lsof." });
  const [, readListeners] = installed;
  const wanted = call.args.port;
  const listeners = await readListeners(call);
  return listeners.filter(({ port }) => wanted === undefined || port === wanted).sort((a, b) => a.port - b.port);
}

export async function which({ args, session }: BuiltinCall<"sys.which">) {
  const path = findProgram(args.program, session.environment()) ?? null;
  return { installed: path !== null, path };
}
