// The facts of this machine that the system gives without starting a program.
import { readFile, statfs } from "node:fs/promises";
import * as os from "node:os";
import { parseEnv } from "node:util";
import type { BuiltinCall } from "../builtin.ts";

export async function disk({ args, session }: BuiltinCall<"sys.disk">) {
  const { blocks, bfree, bavail, bsize } = await statfs(session.guard.path(args.path));
  const free = bavail * bsize;
  const used = (blocks - bfree) * bsize;
  // As in df, the blocks that are reserved for root count as neither used nor free.
  const shareUsed = used / (used + free || 1);
  return { free, used, total: blocks * bsize, percent_used: Math.round(1000 * shareUsed) / 10 };
}

export const memory = async () => ({ free: os.freemem(), total: os.totalmem() });

export async function date() {
  const now = new Date();
  // Shifting by the offset makes the ISO form show the local date and time.
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  return {
    date: local.slice(0, 10),
    time: local.slice(11, 19),
    weekday: now.toLocaleDateString("en", { weekday: "long" }),
    zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    iso: now.toISOString(),
  };
}

export async function user() {
  try {
    const { username, uid, gid, homedir, shell } = os.userInfo();
    return { name: username, uid, gid, home: homedir, shell };
  } catch {
    // A container is often run under an id that has no account.
    return {
      name: null,
      uid: process.geteuid?.() ?? -1,
      gid: process.getegid?.() ?? -1,
      home: os.homedir(),
      shell: null,
    };
  }
}

export async function host() {
  const release = parseEnv(await readFile("/etc/os-release", "utf8").catch(() => "")) as { PRETTY_NAME?: string };
  return {
    name: os.hostname(),
    system: os.type(),
    distribution: release.PRETTY_NAME ?? null,
    kernel: os.release(),
    architecture: os.machine(),
    cpus: os.availableParallelism(),
  };
}

export async function uptime() {
  const seconds = Math.floor(os.uptime());
  const load = os.loadavg().map((average) => Math.round(100 * average) / 100);
  return { seconds, since: new Date(Date.now() - 1000 * seconds).toISOString(), load };
}

export async function addresses({ args }: BuiltinCall<"sys.addresses">) {
  const rows = Object.entries(os.networkInterfaces()).flatMap(([name, assigned = []]) =>
    assigned.map(({ address, family, cidr, mac, internal }) => ({
      interface: name,
      address,
      family: family === "IPv4" ? ("ipv4" as const) : ("ipv6" as const),
      cidr,
      mac,
      loopback: internal,
    })),
  );
  return rows
    .filter(({ family }) => !args.family || family === args.family)
    .sort((a, b) => Number(a.loopback) - Number(b.loopback));
}
