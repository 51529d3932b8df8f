import { type ChildProcessWithoutNullStreams, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import { parseJson, toJson } from "../../core/value.ts";
import { SELF_REGISTERING, signalGroup, watch, watchdogPipe } from "../../platform/watchdog.ts";

const MAX_MESSAGE_CHARS = 128 * 2 ** 20;
const STDERR_KEPT = 2000;
const GRACE_MS = 1000;

export interface ServerProgram {
  command: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/**
 * A server as a child process. The SDK's own transport ends only the process that it started, which leaves the real
 * server behind `npx`, or its browser, running; this one ends the whole group. It also keeps big integers' digits.
 */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of the server's stderr. With `pid`, it is also how the SDK knows a transport as stdio. */
  stderr = "";
  pid?: number;
  readonly #program: ServerProgram;
  #child?: ChildProcessWithoutNullStreams;
  #exited?: Promise<unknown>;
  #closed?: Promise<void>;
  #unwatch?: () => void;
  #partial = "";

  constructor(program: ServerProgram) {
    this.#program = program;
  }

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.#program;
    const [file = "", ...rest] = [...SELF_REGISTERING, command, ...args];
    const stdio: StdioOptions = ["pipe", "pipe", "pipe", watchdogPipe()];
    const child = spawn(file, rest, { cwd, env, stdio, detached: true }) as ChildProcessWithoutNullStreams;
    if (child.pid !== undefined) {
      this.#child = child;
      this.pid = child.pid;
      this.#unwatch = watch(child.pid);
      this.#exited = new Promise((exited) => child.once("exit", exited));
      this.#exited.then(() => this.close());
      // A broken pipe shows as the exit that caused it.
      child.stdin.on("error", () => {});
      child.stdout.setEncoding("utf8").on("data", (text: string) => this.#receive(text));
      child.stderr.setEncoding("utf8").on("data", (text: string) => this.#remember(text));
    }
    await once(child, "spawn");
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(`${toJson(message)}\n`);
  }

  close(): Promise<void> {
    this.#closed ??= this.#stop();
    return this.#closed;
  }

  /** Stops the server as the protocol says to: it closes stdin, then sends SIGTERM, and then SIGKILL. */
  async #stop(): Promise<void> {
    const child = this.#child;
    if (child) {
      const drained = new Promise((closed) => child.once("close", closed));
      child.stdin.end();
      await waitBriefly(this.#exited);
      signalGroup(Number(this.pid), "SIGTERM");
      await waitBriefly(drained);
      signalGroup(Number(this.pid), "SIGKILL");
      await this.#exited;
      child.stdout.destroy();
      child.stderr.destroy();
      this.#unwatch?.();
    }
    this.onclose?.();
  }

  #remember(text: string): void {
    const lines = this.stderr + text;
    // Cut at a line's end: a part of a secret would no longer be recognised and masked.
    this.stderr = lines.length > STDERR_KEPT ? lines.slice(-STDERR_KEPT).replace(/^.*/, "…") : lines;
  }

  #receive(text: string): void {
    const [first, ...rest] = text.split("\n");
    const lines = [this.#partial + first, ...rest];
    this.#partial = lines.pop() as string;
    for (const line of lines) {
      const message = toMessage(line);
      if (message) this.onmessage?.(message);
    }
    if (this.#partial.length > MAX_MESSAGE_CHARS) {
      this.#partial = "";
      this.#remember("\nbehest stopped the server: one message was larger than 128 MB.");
      this.#child?.stdout.destroy();
      this.close();
    }
  }
}

const waitBriefly = (event: unknown) => Promise.race([event, sleep(GRACE_MS, undefined, { ref: false })]);

/** Servers print banners and logs on stdout, so a line that is not protocol is passed over. */
function toMessage(line: string): JSONRPCMessage | undefined {
  try {
    return parseJSONRPCMessage(parseJson(line));
  } catch {
    return undefined;
  }
}
