// `serve --tunnel`: keeps the user's own tunnel program running in front of the server, and reports its public address.

import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { BehestError, messageOf } from "../core/errors.ts";
import { runProcess } from "../drivers/exec/process.ts";
import type { Home } from "../home/home.ts";
import { Secrets } from "../secrets/secrets.ts";
import { ownerToken } from "./auth.ts";
import { checkedUrl } from "./public-url.ts";
import type { ServeOptions } from "./server.ts";
import { installedTunnel, type TunnelProgram } from "./tunnel-programs.ts";

/** Anyone may try to guess the owner's token through a tunnel. */
const SHORTEST_TOKEN = 16;
const ADDRESS_WAIT_SECONDS = 60;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const REMARKS_KEPT = 10;

/** What any program needs to find its own settings and the network. */
const COMMON_VARIABLES = [
  ...["PATH", "HOME", "XDG_CONFIG_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"],
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"],
];

/** The program that these options ask for, if any. It refuses what could not work, or would not be safe. */
export function chooseTunnel(home: Home, { tunnel, publicUrl }: ServeOptions): TunnelProgram | undefined {
  if (!tunnel) return undefined;
  const program = installedTunnel(home, tunnel);
  if (publicUrl !== undefined && !program.takesAddress) {
    throw new BehestError("invalid_argument", `${program.name} picks its own address, so it takes no --public-url.`, {
      suggestion: "Leave that out. For a named tunnel, run it yourself, and leave out --tunnel.",
    });
  }
  if (ownerToken(home).length >= SHORTEST_TOKEN) return program;
  throw new BehestError("config_error", "The owner's token is too short to guard a public address.", {
    suggestion: `Set BEHEST_TOKEN to at least ${SHORTEST_TOKEN} random characters, or unset it to have one made.`,
  });
}

export interface TunnelOptions {
  home: Home;
  program: TunnelProgram;
  /** The address that the server listens on. */
  local: string;
  publicUrl?: string;
  /** Hears of each new address, and with none that the tunnel is down. */
  onAddress(address: string | undefined): void;
  log(message: string): void;
}

export interface Tunnel {
  /** Resolves at the first address, or with the reason why the first try gave none. */
  firstTry: Promise<BehestError | undefined>;
  /** Returns once the program has ended. */
  stop(): Promise<void>;
}

/** Runs the program until it ends, and says why it did. If the server is killed, the watchdog ends the program too. */
async function runOnce(options: TunnelOptions, stopping: AbortSignal): Promise<BehestError> {
  const { home, program, local, publicUrl, onAddress } = options;
  const silence = new AbortController();
  const giveUp = () => silence.abort(new Error(`it gave no address within ${ADDRESS_WAIT_SECONDS} seconds`));
  const timer = setTimeout(giveUp, ADDRESS_WAIT_SECONDS * 1000);
  let remarks: string[] = [];
  const output = { stdout: new PassThrough(), stderr: new PassThrough() };
  for (const input of Object.values(output)) {
    createInterface({ input }).on("line", (line) => {
      const { address, remark } = program.read(line);
      if (remark?.trim()) remarks = [...remarks, remark.trim()].slice(-REMARKS_KEPT);
      if (!address || !URL.canParse(address)) return;
      clearTimeout(timer);
      remarks = [];
      onAddress(checkedUrl(address));
    });
  }

  const variables = [...COMMON_VARIABLES, ...program.variables].map((name) => [name, home.variable(name)]);
  const cause = await runProcess({
    argv: [program.name, ...program.args(local, publicUrl)],
    cwd: home.path,
    env: Object.fromEntries(variables.filter(([, value]) => value)),
    signal: AbortSignal.any([stopping, silence.signal]),
    onOutput: (stream, chunk) => void output[stream].write(chunk),
  }).then(({ code, signal }) => `it ended with ${signal ?? `code ${code}`}`, messageOf);
  clearTimeout(timer);
  const said = remarks.map((remark) => `\n  ${new Secrets(home).redact(remark)}`).join("");
  return new BehestError("integration_error", `The tunnel through ${program.name} is not running: ${cause}.${said}`, {
    suggestion: `Check that \`${program.name}\` works by itself, and that it is up to date.`,
  });
}

/** Starts the program, and starts it again whenever it ends, after a pause that doubles while it keeps failing. */
export function startTunnel(options: TunnelOptions): Tunnel {
  const stopping = new AbortController();
  let settleFirstTry: (failure?: BehestError) => void = () => {};
  const firstTry = new Promise<BehestError | undefined>((resolve) => (settleFirstTry = resolve));
  function onAddress(address: string | undefined): void {
    options.onAddress(address);
    settleFirstTry();
  }

  async function supervise(): Promise<void> {
    let pause = FIRST_PAUSE_MS;
    while (!stopping.signal.aborted) {
      const started = Date.now();
      const failure = await runOnce({ ...options, onAddress }, stopping.signal);
      if (stopping.signal.aborted) return;
      settleFirstTry(failure);
      options.onAddress(undefined);
      if (Date.now() - started > 2 * LONGEST_PAUSE_MS) pause = FIRST_PAUSE_MS;
      await sleep(pause, undefined, { signal: stopping.signal }).then(
        () => options.log(`${failure.message} Starting it again.`),
        () => {},
      );
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    }
  }
  const supervised = supervise();
  return {
    firstTry,
    stop() {
      stopping.abort();
      return supervised;
    },
  };
}
