// The user's folder, `~/.behest`, and the reading and writing of files in general. Start here, with `Home`, which gives
// the settings, the variables and the database.

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { BehestError, messageOf, toBehestError } from "../core/errors.ts";
import { Database } from "../store/database.ts";
import { cacheMemo, readMemo } from "../store/memos.ts";
import type { Config } from "./config.ts";
import { parseDotenv } from "./dotenv-syntax.ts";
import { decodeText } from "./encoding.ts";
import { howToBuildSqlite } from "./installation.ts";
import { homePath } from "./location.ts";

export type Env = Record<string, string | undefined>;

export interface HomeOptions {
  /** By default `BEHEST_HOME`, or else `~/.behest`. */
  home?: string;
  /** By default the process's. */
  env?: Env;
  /** Receives warnings that stop nothing, such as a manifest that did not load. */
  onNotice?: (message: string) => void;
}

/** The errors of a missing SQLite addon, as after a change of Node's version or an install that ran no scripts. */
const ADDON_FAULTS: unknown[] = ["ERR_DLOPEN_FAILED", "MODULE_NOT_FOUND"];

/** The user's folder: settings, secrets and the database. */
export class Home {
  readonly path: string;
  readonly db: Database;
  readonly notify: (message: string) => void;
  /** The process's environment, without `.env`. */
  readonly inherited: Env;
  /** The contents of `.env`. */
  dotenv: Env = {};
  #config: Config | BehestError = {};

  constructor({ home, env = process.env, onNotice = () => {} }: HomeOptions) {
    this.path = resolve(home ?? homePath(env));
    this.inherited = env;
    this.notify = onNotice;
    try {
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      this.db = new Database(this.file("behest.db"));
    } catch (error) {
      if (error instanceof BehestError) throw error;
      if (ADDON_FAULTS.includes((error as NodeJS.ErrnoException).code)) {
        throw new BehestError("config_error", `SQLite is not built for this Node, ${process.version}.`, {
          suggestion: howToBuildSqlite(),
          cause: error,
        });
      }
      throw new BehestError("config_error", `Cannot open behest's home, ${this.path}: ${messageOf(error)}`, {
        suggestion: "Check that the folder is yours and its disk has room, or set BEHEST_HOME to another.",
        cause: error,
      });
    }
  }

  file(...parts: string[]): string {
    return join(this.path, ...parts);
  }

  /** A variable from the environment, or else from `.env`. */
  variable(name: string): string | undefined {
    return this.inherited[name] || this.dotenv[name] || undefined;
  }

  /** The variables that hold behest's own keys. No step inherits them. */
  get ownKeys(): string[] {
    const { api_key_env, embeddings } = this.config.model ?? {};
    const embeddingsKey = typeof embeddings === "object" ? embeddings.api_key_env : undefined;
    const names = ["OPENAI_API_KEY", "BEHEST_TOKEN", "TEMPORAL_API_KEY", api_key_env, embeddingsKey];
    return names.filter((name) => name !== undefined);
  }

  /** Throws while `config.yaml` or `.env` is malformed, so that nothing runs under a policy that was not understood. */
  get config(): Config {
    if (this.#config instanceof BehestError) throw this.#config;
    return this.#config;
  }

  /** Reads `.env` and `config.yaml` again. */
  async reload(): Promise<void> {
    try {
      this.dotenv = await this.#readDotenv();
      this.#config = await this.#readConfig();
    } catch (error) {
      const { message, suggestion, data } = toBehestError(error, "config_error");
      this.#config = new BehestError("config_error", message, { suggestion, data, cause: error });
    }
  }

  /** Changes one setting, or removes it for `undefined`. */
  async setConfig(path: string[], value: unknown): Promise<void> {
    const { writeSetting } = await import("./config-file.ts");
    writeSetting(this.file("config.yaml"), path, value);
    await this.reload();
  }

  async #readDotenv(): Promise<Env> {
    const file = this.file(".env");
    if (!existsSync(file)) return {};
    const { text } = await decodeText(readFileSync(file), file);
    return parseDotenv(text, file);
  }

  /** Loading YAML and zod would double a short command's time, so the checked result is kept until the file changes. */
  async #readConfig(): Promise<Config> {
    const file = this.file("config.yaml");
    if (!existsSync(file)) return {};
    const bytes = readFileSync(file, "base64");
    const known = readMemo<{ bytes: string; config: Config }>(this.db, "config");
    if (known?.bytes === bytes) return known.config;
    const { readConfig } = await import("./config-file.ts");
    const config = await readConfig(file);
    cacheMemo(this.db, "config", { bytes, config });
    return config;
  }
}
