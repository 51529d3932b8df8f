import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { execa } from "execa";
import PQueue from "p-queue";
import type { Env } from "../../home/home.ts";
import { PYTHON_USER_FOLDER } from "../../platform/index.ts";
import { signalGroup, watch } from "../../platform/watchdog.ts";

const OUTPUT_BYTES = 4_000_000;
const CALLS_AT_ONCE = 4;

/** Where version managers keep their programs, which their shims would look for in the scratch home. */
const TOOL_FOLDERS = {
  RUSTUP_HOME: ".rustup",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  ...(PYTHON_USER_FOLDER && { PYTHONUSERBASE: PYTHON_USER_FOLDER }),
};

const PLAIN_AND_QUIET = {
  LANG: "C.UTF-8",
  TERM: "dumb",
  NO_COLOR: "1",
  COLUMNS: "200",
  PAGER: "cat",
  MANPAGER: "cat",
  EDITOR: "false",
  BROWSER: "false",
  TYPER_USE_RICH: "0",
  DO_NOT_TRACK: "1",
  CHECKPOINT_DISABLE: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_UPDATE_NOTIFIER: "1",
  npm_config_update_notifier: "false",
  RUSTUP_AUTO_INSTALL: "0",
  AWS_EC2_METADATA_DISABLED: "true",
};

function environment(inherited: Env, scratch: string, refusingProxy: string): Env {
  const tools = Object.entries(TOOL_FOLDERS).map(([name, folder]) => [
    name,
    inherited[name] ?? join(inherited.HOME ?? homedir(), folder),
  ]);
  const proxies = ["http_proxy", "https_proxy", "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  return {
    ...PLAIN_AND_QUIET,
    ...Object.fromEntries([...tools, ...proxies.map((name) => [name, refusingProxy])]),
    PATH: inherited.PATH,
    HOME: scratch,
    TMPDIR: scratch,
    // docker and kubectl look for a server on this machine unless they are told where one is.
    DOCKER_HOST: `unix://${join(scratch, "none.sock")}`,
    KUBERNETES_MASTER: refusingProxy,
  };
}

/**
 * Asks a program about itself, away from the user's files and keys: in an empty folder that is also its home, with
 * closed stdin, a bare environment, a proxy that leads nowhere, and a time limit.
 */
export class Probe {
  readonly name: string;
  readonly #file: string;
  readonly #seconds: number;
  readonly #scratch = realpathSync(mkdtempSync(join(tmpdir(), "behest-discover-")));
  /** The proxy answers 403 and does not hang up, because clients retry a dropped connection. */
  readonly #refusingProxy = createServer((_, response) => response.writeHead(403).end());
  readonly #queue = new PQueue({ concurrency: CALLS_AT_ONCE });
  readonly #env: Promise<Env>;
  readonly #closing = new AbortController();

  constructor(file: string, inherited: Env, seconds: number) {
    this.name = basename(file);
    this.#file = file;
    this.#seconds = seconds;
    this.#env = once(this.#refusingProxy.listen(0, "127.0.0.1"), "listening").then(() =>
      environment(inherited, this.#scratch, `http://127.0.0.1:${(this.#refusingProxy.address() as AddressInfo).port}`),
    );
  }

  /** What the program prints. Many print their help on stderr or with a failing code, so neither matters. */
  ask(args: string[], variables: Env = {}): Promise<string> {
    return this.#queue.add(async () => {
      const env = { ...(await this.#env), ...variables };
      this.#closing.signal.throwIfAborted();
      const child = execa(this.#file, args, {
        cwd: this.#scratch,
        env,
        extendEnv: false,
        stdin: "ignore",
        detached: true,
        reject: false,
        maxBuffer: OUTPUT_BYTES,
      });
      const { pid } = child;
      if (!pid) throw new Error((await child).shortMessage);
      const unwatch = watch(pid);
      let timedOut = false;
      const end = () => signalGroup(pid, "SIGKILL");
      const timer = setTimeout(() => {
        timedOut = true;
        end();
        child.stdout.destroy();
        child.stderr.destroy();
      }, this.#seconds * 1000);
      child.once("exit", end);
      this.#closing.signal.addEventListener("abort", end);
      const { stdout, stderr } = await child;
      this.#closing.signal.removeEventListener("abort", end);
      clearTimeout(timer);
      unwatch();
      if (timedOut) throw new Error(`\`${[this.name, ...args].join(" ")}\` did not end within ${this.#seconds} s`);
      return (stdout.trim() ? stdout : stderr).replaceAll(this.#scratch, "~");
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#queue.onIdle(), this.#env]);
    this.#refusingProxy.close().closeAllConnections();
    await rm(this.#scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
