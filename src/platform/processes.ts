// The programs that are running, and the ports that they listen on. See ps(1), ss(8) and lsof(8).

import { basename } from "node:path";
import { isLinux } from "./index.ts";
import { findProgram, type WithPath } from "./programs.ts";

/** Runs a program in the C locale, and gives the lines that it prints. It throws on any exit code but `okCodes`. */
export type ReadLines = (program: string, args: string[], okCodes?: number[]) => Promise<string[]>;

/** Each column has its own `-o`, because POSIX lets `ps` read all that follows an `=` as a heading. */
export const psColumns = (...keywords: string[]): string[] => keywords.flatMap((keyword) => ["-o", `${keyword}=`]);

/** The last column of `ps`, split at its spaces. On macOS it is the program's whole path. */
export function programName(words: string[]): string {
  const printed = words.join(" ");
  return printed.startsWith("/") ? basename(printed) : printed;
}

/** Gives each program's name and not its arguments, which often hold secrets. */
export async function listProcesses(readLines: ReadLines) {
  // Linux cuts a user's name at eight letters unless it is given a width. macOS takes none, and needs none.
  const columns = psColumns("pid", "pcpu", "rss", isLinux ? "user:32" : "user", "comm");
  return (await readLines("ps", ["-A", ...columns])).map((line) => {
    const [pid, cpu, kilobytes, user = "", ...command] = line.trim().split(/\s+/);
    return { pid: Number(pid), name: programName(command), user, cpu: Number(cpu), memory: Number(kilobytes) * 1024 };
  });
}

function listener(endpoint: string, pid?: string, name?: string) {
  const colon = endpoint.lastIndexOf(":");
  const address = endpoint.slice(0, colon);
  const port = Number(endpoint.slice(colon + 1));
  return { port, address, pid: pid ? Number(pid) : null, name: name ?? null };
}

async function listenersBySs(readLines: ReadLines) {
  return (await readLines("ss", ["-Hltnp"])).map((line) => {
    // The fourth column is the local address, and the last is such as users:(("node",pid=12,fd=20)).
    const [, name, pid] = /\(\("(.*?)",pid=(\d+)/.exec(line) ?? [];
    const localAddress = line.trim().split(/\s+/)[3] ?? "";
    return listener(localAddress, pid, name);
  });
}

async function listenersByLsof(readLines: ReadLines) {
  // Each line is a letter and a value, and a process's lines come before those of its sockets. It exits with 1 for none.
  const latest: Record<string, string> = {};
  return (await readLines("lsof", ["-nP", "-iTCP", "-sTCP:LISTEN", "-Fpcn"], [0, 1])).flatMap((line) => {
    latest[line.charAt(0)] = line.slice(1);
    return line.startsWith("n") ? [listener(line.slice(1), latest.p, latest.c)] : [];
  });
}

/** The TCP ports that are listened on, or nothing if no program here can tell. */
export async function listPorts(readLines: ReadLines, env: WithPath) {
  // `ss` also sees other users' sockets. On macOS a program of that name is something else.
  if (isLinux && findProgram("ss", env)) return listenersBySs(readLines);
  return findProgram("lsof", env) ? listenersByLsof(readLines) : undefined;
}
