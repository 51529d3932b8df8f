import { isBlob } from "../core/blob.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import type { Actor } from "../plan/actor.ts";
import type { Capability } from "../plan/capability.ts";
import { createFiller, type Filler, inputScope } from "../plan/fill-templates.ts";
import type { Job } from "../plan/job.ts";
import { passwordsIn } from "../plan/passwords.ts";
import { fileReadsOf } from "../policy/file-reads.ts";
import { Guard, type GuardOptions } from "../policy/guard.ts";
import type { Masked } from "../secrets/masked.ts";
import { valuesInPatches } from "../secrets/patches.ts";
import { Secrets } from "../secrets/secrets.ts";
import { RedactedBlobs, refuseMaskedArguments, seesOnlyMarks } from "./agent-view.ts";
import { Blobs } from "./blobs.ts";
import { baseEnvironment } from "./environment.ts";
import { FileSecrets } from "./file-secrets.ts";

const LOCAL_BUILTIN = /^(fs|text|data|query)\./;

/** What the calls of one job share. */
export class Session {
  readonly home: Home;
  readonly cwd: string;
  readonly actor: Actor;
  readonly secrets: Secrets;
  readonly guard: Guard;
  readonly blobs: Blobs;
  readonly #shared = new Map<string, { value: Promise<unknown>; close(): Promise<unknown> }>();
  readonly #files: FileSecrets;
  #environment: Record<string, string> | undefined;

  constructor(options: GuardOptions) {
    this.home = options.home;
    this.cwd = options.cwd;
    this.actor = options.actor;
    this.secrets = new Secrets(this.home);
    this.#files = new FileSecrets(this.secrets, this.cwd);
    this.guard = new Guard({ ...options, onCredentialRead: (path) => this.#files.learnFile(path) });
    this.blobs = new (seesOnlyMarks(this.actor) ? RedactedBlobs : Blobs)(this.home, this.secrets);
  }

  /** A call's arguments as they may be stored. */
  maskArguments(capability: Capability, args: Fields): Masked<Fields> {
    this.secrets.learn(passwordsIn(capability.inputs, args), "password");
    return this.secrets.mask(args);
  }

  /** Throws if a call may not be made. Otherwise it learns the credentials that the call may come upon, to mask them. */
  admit(capability: Capability, args: Fields): void {
    this.guard.check(capability, args);
    this.guard.checkCredentialReads(capability, args);
    if (seesOnlyMarks(this.actor)) refuseMaskedArguments(this.blobs, capability, args);
    this.secrets.learn(passwordsIn(capability.inputs, args), "password");
    for (const { path } of fileReadsOf(capability, args, this.cwd)) this.#files.learnFile(path);
    if (capability.exec || capability.mcp || capability.uses_model || this.actor.agent) this.#files.learnProject();
  }

  /** A call's output as the plan's expressions and later steps get it. */
  outputForPlan(output: Value): Value {
    this.secrets.learn(valuesInPatches(output), "data");
    return seesOnlyMarks(this.actor) && !isBlob(output) ? this.secrets.redactValue(output) : output;
  }

  /** The job for the person who ran it: its result shows what came from their own files and data, which is stored masked. */
  withOwnResult(job: Job, capabilities: Record<string, Capability>): Job {
    if (this.actor.agent) return job;
    // A URL that came from a program or a server keeps its mark. A job that called neither has only the person's own.
    const isLocal = Object.values(capabilities).every(
      ({ steps, builtin = "" }) => steps || LOCAL_BUILTIN.test(builtin),
    );
    return { ...job, output: this.secrets.reveal(job.output, isLocal ? ["data", "url"] : ["data"]) };
  }

  /** Fills in a manifest's templates with a call's arguments and the user's secrets. */
  filler({ capability, args }: { capability: Capability; args: Fields }): Filler {
    const scope = { inputs: inputScope(capability, args) };
    return createFiller(capability, args, (template) => this.secrets.render(template, scope));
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
}
