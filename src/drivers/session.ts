import { homedir } from "node:os";
import { BehestError, toBehestError } from "../errors.ts";
import { DeclaredFailure } from "../expression/error.ts";
import { references, render } from "../expression/template.ts";
import { type Fields, mapValues, type Value } from "../expression/value.ts";
import type { Home } from "../home/home.ts";
import { completeArguments } from "../plan/arguments.ts";
import { isBlob } from "../plan/blob.ts";
import type { Capability } from "../plan/capability.ts";
import { type Filler, filler, inputScope, soleInput } from "../plan/fill.ts";
import { mapFormat } from "../plan/formats.ts";
import type { Actor } from "../plan/plan.ts";
import { Blobs } from "./blobs.ts";
import { type Call, CallFailure } from "./driver.ts";
import { baseEnvironment } from "./environment.ts";
import { Guard, type Setting } from "./guard.ts";
import { redactedLog } from "./log.ts";
import { Secrets } from "./secrets.ts";

/** What `select` sees beside `inputs`. */
export type Outcome = Fields & { result: Value };

const once = <T>(load: () => Promise<T>) => {
  let loaded: Promise<T> | undefined;
  return () => (loaded ??= load());
};

const execDriver = once(() => import("./exec/index.ts"));
const httpDriver = once(() => import("./http/index.ts"));
const mcpDriver = once(() => import("./mcp/index.ts"));
const builtinDriver = once(() => import("./builtin/index.ts"));

async function drive(call: Call): Promise<Outcome> {
  const { id, exec, http, mcp, builtin } = call.capability;
  if (exec) return (await execDriver()).callExec(exec, call);
  if (http) return (await httpDriver()).callHttp(http, call);
  if (mcp) return { result: await (await mcpDriver()).callMcp(call) };
  if (builtin) return { result: await (await builtinDriver()).callBuiltin(call) };
  throw new BehestError("internal_error", `${id} is a plan, which only the engine can run.`);
}

/** Whether an input takes a blob as it is: it says so, or it is the whole of a program's stdin or a request's body. */
export const streams = ({ inputs, exec, http }: Capability, name: string): boolean =>
  inputs[name]?.stream ?? soleInput(exec?.stdin ?? http?.body) === name;

/** What the calls of one job share. */
export class Session {
  readonly home: Home;
  readonly cwd: string;
  readonly actor: Actor;
  readonly secrets: Secrets;
  readonly guard: Guard;
  readonly blobs: Blobs;
  readonly #shared = new Map<string, { value: Promise<unknown>; close(): Promise<unknown> }>();
  #environment: Record<string, string> | undefined;

  constructor(setting: Setting) {
    this.home = setting.home;
    this.cwd = setting.cwd;
    this.actor = setting.actor;
    this.secrets = new Secrets(this.home);
    this.guard = new Guard(setting);
    this.blobs = new Blobs(this.home, this.secrets);
  }

  /** One attempt. The result is the true value, or a blob: mask it to store it. Logs and errors come redacted. */
  async call(capability: Capability, given: Fields, { signal, log }: Pick<Call, "signal" | "log">): Promise<Value> {
    const redacted = redactedLog(this.secrets, log);
    try {
      const args = this.#prepare(capability, given);
      this.guard.check(capability, args);
      signal.throwIfAborted();
      return this.#select(
        capability,
        args,
        await drive({ capability, args, signal, log: redacted.log, session: this }),
      );
    } catch (thrown) {
      const error = toBehestError(thrown, "integration_error");
      const { message, suggestion } = error;
      throw Object.assign(error, {
        message: this.secrets.redact(message),
        suggestion: this.secrets.redact(suggestion),
      });
    } finally {
      redacted.flush();
    }
  }

  /** Fills in a manifest's templates with a call's arguments and the user's secrets. */
  filler({ capability, args }: Pick<Call, "capability" | "args">): Filler {
    const scope = { inputs: inputScope(capability, args) };
    return filler(capability, args, (template) => this.secrets.render(template, scope));
  }

  /** One for the job, such as a connection. One that failed to open is tried again. */
  shared<T>(key: string, open: () => Promise<T> | T, close?: (value: T) => unknown): Promise<T> {
    const known = this.#shared.get(key);
    if (known) return known.value as Promise<T>;
    const value = (async () => open())();
    this.#shared.set(key, { value, close: () => value.then(close) });
    value.catch(() => this.#shared.delete(key));
    return value;
  }

  async close(): Promise<void> {
    const opened = [...this.#shared.values()];
    this.#shared.clear();
    await Promise.allSettled(opened.map(({ close }) => close()));
  }

  /** For a child process: the user's, without behest's own keys, and with pagers, editors and prompts switched off. */
  environment(extra: Record<string, string> = {}): Record<string, string> {
    this.#environment ??= baseEnvironment(this.home);
    return { ...this.#environment, ...extra };
  }

  #prepare(capability: Capability, given: Fields): Fields {
    const streamed = Object.entries(given).filter(([name, value]) => isBlob(value) && streams(capability, name));
    const blobs = Object.fromEntries(streamed);
    const inputs = streamed.length > 0 ? { ...capability.inputs, ...mapValues(blobs, () => ({})) } : capability.inputs;
    const loaded = mapValues(given, (value, name) => (Object.hasOwn(blobs, name) ? value : this.blobs.loadAll(value)));
    const args = completeArguments(capability.id, inputs, loaded);
    // No shell is there to expand `~` for a program.
    return capability.exec ? mapFormat(inputs, args, "path", (path) => path.replace(/^~(?=$|\/)/, homedir())) : args;
  }

  #select(capability: Capability, args: Fields, outcome: Outcome): Value {
    const { select } = capability;
    if (select === undefined) return this.blobs.keep(outcome.result);
    const scope = { ...outcome, inputs: inputScope(capability, args) };
    try {
      if (isBlob(scope.result) && readsResult(select)) scope.result = this.blobs.load(scope.result);
      return this.blobs.keep(render(select, scope));
    } catch (error) {
      const { message, suggestion } = toBehestError(error);
      if (error instanceof DeclaredFailure)
        throw new CallFailure(`${capability.id} failed: ${message}`, { suggestion });
      throw new CallFailure(`${capability.id} ran, but its \`select\` failed: ${message}`, {
        suggestion,
        outcomeUnknown: true,
      });
    }
  }
}

/** A `select` that only puts the result somewhere, as in `{ body: "${{ result }}" }`, leaves a blob unloaded. */
function readsResult(select: Value): boolean {
  if (typeof select === "object") return Object.values(select ?? {}).some(readsResult);
  return !/^\$\{\{\s*result\s*\}\}$/.test(String(select)) && references(select).some(([root]) => root === "result");
}
