// The tunnel programs that `serve --tunnel` can start: the arguments of each, and how to read what it prints.

import { BehestError } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import { findProgram } from "../platform/programs.ts";

/** What one line of a program's output tells. */
export interface TunnelLine {
  address?: string;
  /** The last few are shown to the user if the program fails. */
  remark?: string;
}

export interface TunnelProgram {
  name: string;
  /** Whether it can serve an address that the user has reserved. */
  takesAddress: boolean;
  /** The variables that it needs. It gets no others of its own, since they could have it expose something else. */
  variables: string[];
  args(local: string, publicUrl?: string): string[];
  read(line: string): TunnelLine;
}

/** See ngrok.com/docs/agent/cli. */
const ngrok: TunnelProgram = {
  name: "ngrok",
  takesAddress: true,
  variables: ["NGROK_AUTHTOKEN"],
  args: (local, publicUrl) => [
    ...["http", local, "--log=stdout", "--log-format=json", "--log-level=info"],
    // Its inspector would show each request, and so each token, to anyone on this machine.
    "--inspect=false",
    ...(publicUrl ? [`--url=${publicUrl}`] : []),
  ],
  read(line) {
    try {
      const { msg, url, lvl, err } = JSON.parse(line);
      if (msg === "started tunnel" && url.startsWith("https://")) return { address: url };
      return lvl === "crit" || lvl === "eror" ? { remark: String(err ?? msg) } : {};
    } catch {
      // A fault that comes before its log is set up, such as a flag that it does not know, is plain text.
      return { remark: line };
    }
  },
};

/** A quick tunnel, which needs no account. See cmd/cloudflared/tunnel/quick_tunnel.go in its source. */
const cloudflared: TunnelProgram = {
  name: "cloudflared",
  takesAddress: false,
  variables: [],
  // The rules in the user's own config.yml would take the place of --url, and expose whatever they name.
  args: (local) => ["tunnel", "--config", "/dev/null", "--no-autoupdate", "--url", local],
  read(line) {
    // The address stands alone in a box. Other lines name other addresses, such as those of its terms and its API.
    const address = /\| +(https:\/\/[\w.-]+) +\|/.exec(line)?.[1];
    return address ? { address } : { remark: line };
  },
};

const PROGRAMS = [ngrok, cloudflared];

export const TUNNEL_NAMES = PROGRAMS.map(({ name }) => name);

/** The program with this name, or for `true` the one that is installed. */
export function installedTunnel(home: Home, wanted: string | true): TunnelProgram {
  const candidates = PROGRAMS.filter(({ name }) => wanted === true || name === wanted);
  const [program, other] = candidates.filter(({ name }) => findProgram(name, home.inherited));
  if (!program) {
    const names = candidates.map(({ name }) => name).join(" or ");
    throw new BehestError("config_error", `--tunnel needs ${names}, and found no such program on PATH.`, {
      suggestion: "Install it from its maker, or start another tunnel yourself and give its address as --public-url.",
    });
  }
  if (!other) return program;
  throw new BehestError("invalid_argument", `Both ${program.name} and ${other.name} are installed.`, {
    suggestion: `Choose one, with \`--tunnel ${program.name}\` or \`--tunnel ${other.name}\`.`,
  });
}
