import type { Fields } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import type { Actor } from "../plan/actor.ts";
import type { Capability } from "../plan/capability.ts";
import { createFiller, type Filler, inputScope } from "../plan/fill-templates.ts";
import { Guard, type GuardOptions } from "../policy/guard.ts";
import { Secrets } from "../secrets/secrets.ts";
import { Blobs } from "./blobs.ts";
import { baseEnvironment } from "./environment.ts";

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

  constructor(options: GuardOptions) {
    this.home = options.home;
    this.cwd = options.cwd;
    this.actor = options.actor;
    this.secrets = new Secrets(this.home);
    this.guard = new Guard(options);
    this.blobs = new Blobs(this.home, this.secrets);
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
