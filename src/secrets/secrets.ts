// This folder keeps credentials out of whatever is stored, shown or sent to a model. Start here, with `Secrets`.
// credentials.ts says what a credential is, marks.ts how the text in its place is written, and masked.ts has the type
// that the store demands. extract.ts and scrub.ts take credentials out of definitions that are imported or shared.

import { createHash } from "node:crypto";
import { BehestError } from "../core/errors.ts";
import { isFields, parseNumber, type Value } from "../core/value.ts";
import { references, render } from "../expression/template.ts";
import { isCredential, passwordInUrl } from "./credentials.ts";
import { findStoredMark, holdsMark, plainMark, storedMark } from "./marks.ts";
import { alreadyMasked, type Masked, type Unmasked } from "./masked.ts";
import { asBytes, asText, type ChunkFilter, filterWith, Replacer, type TextEncoding } from "./replacer.ts";
import { secretScope } from "./scope.ts";

/** Where secrets are found. The user's home is the one in use. */
export interface SecretSource {
  /** The process's environment. */
  inherited: Record<string, string | undefined>;
  /** The contents of `.env`. */
  dotenv: Record<string, string | undefined>;
  /** The variables that hold behest's own keys. */
  ownKeys: string[];
  variable(name: string): string | undefined;
  file(name: string): string;
}

/** Masking anything shorter would ruin ordinary text. */
const MIN_LENGTH = 6;
const SETTINGS = ["OPENAI_BASE_URL", "OPENAI_MODEL"];

const digestOf = (form: string): string => createHash("sha256").update(form).digest("hex").slice(0, 6);
const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** The ways in which a value shows up in output. */
function formsOf(value: string): string[] {
  if (value.length < MIN_LENGTH) return [];
  const bytes = Buffer.from(value);
  const inForm = new URLSearchParams({ v: value }).toString().slice(2);
  const base64 = (["base64", "base64url"] as const).flatMap((encoding) => [
    bytes.toString(encoding),
    // Inside longer text it starts at one of three offsets, and its neighbours change its first and last characters.
    ...[0, 1, 2].map((offset) =>
      Buffer.concat([Buffer.alloc(offset), bytes])
        .toString(encoding)
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    ),
  ]);
  const json = [inJson(value), inJson(inJson(value)), inJson(value).replaceAll("/", "\\/")];
  const lines = value
    .split("\n")
    .flatMap((line) => (line.length >= 16 && !line.startsWith("-----") ? line.trim() : []));
  const parts = [value.trim(), passwordInUrl(value) ?? "", ...lines];
  const forms = [value, ...parts, ...json, encodeURIComponent(bytes.toString()), inForm, ...base64];
  return [...new Set(forms)].filter((form) => form.length >= MIN_LENGTH);
}

function mapScalars(value: Value, change: (scalar: string | number | bigint) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  if (!isFields(value))
    return value === null || value === undefined || typeof value === "boolean" ? value : change(value);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [change(name), mapScalars(field, change)]));
}

/** Replacers are slow to build, and one call makes several `Secrets`, so those that start alike share theirs. */
const shared = new WeakMap<SecretSource, { known: string; replacers: Map<string, Replacer> }>();

function replacersFor(source: SecretSource, names: Map<string, string>): Map<string, Replacer> {
  const known = JSON.stringify([...names]);
  const last = shared.get(source);
  const replacers = last?.known === known ? last.replacers : new Map();
  shared.set(source, { known, replacers });
  return replacers;
}

/** Knows the user's secrets, and keeps them out of what is stored, shown or sent to a model. */
export class Secrets {
  /** `secrets` in a manifest's templates. What is read through it is masked from then on. */
  readonly scope = secretScope((name) => this.#read(name));
  readonly #source: SecretSource;
  /** The name of each value. */
  readonly #names = new Map<string, string>();
  #replacers = new Map<string, Replacer>();
  readonly #unmaskers = new Map<string, Replacer>();

  constructor(source: SecretSource) {
    this.#source = source;
    for (const [name, value = ""] of Object.entries(source.dotenv)) if (!SETTINGS.includes(name)) this.add(name, value);
    for (const [name, value = ""] of Object.entries(source.inherited))
      if (isCredential(name, value) || passwordInUrl(value)) this.add(name, value);
    for (const name of source.ownKeys) this.#read(name);
    this.#replacers = replacersFor(source, this.#names);
  }

  /** Masks one more value, such as a token that a server has just issued. */
  add(name: string, value: string): void {
    if (value.length < MIN_LENGTH || this.#names.has(value)) return;
    this.#names.set(value, name.replace(/[^\w.-]/g, "_"));
    this.#replacers = new Map();
    this.#unmaskers.clear();
  }

  /** Renders a manifest's template, and says which secret to set if one is missing. */
  render(template: Value, scope: Record<string, unknown> = {}): Value {
    try {
      return render(template, { ...scope, secrets: this.scope });
    } catch (error) {
      const [, name] =
        references(template).find(([root, name]) => root === "secrets" && name && !this.#read(name)) ?? [];
      if (!name) throw error;
      throw new BehestError("config_error", `The secret ${name} is not set.`, {
        suggestion: `Add ${name}=… to ${this.#source.file(".env")}, or export it.`,
      });
    }
  }

  /** Hides secrets in an error, a log or a prompt. They cannot be restored, and applying it twice does no harm. */
  redact(text: string): string {
    // A message may have cut a value short, in the middle of a secret.
    return this.#redacting()
      .whole(text)
      .replace(/([^…]*)(…|$)/g, (whole, before, dots) => (dots ? this.#withoutCutSecret(before) + dots : whole));
  }

  /** Hides secrets in a value that is to be stored. `unmask` restores it exactly, so apply each of them once. */
  mask<T>(value: T): Masked<T> {
    const replacer = this.#masking(asText);
    const masked = mapScalars(value as Value, (scalar) => {
      if (typeof scalar === "string") return replacer.whole(scalar);
      const name = this.#names.get(String(scalar));
      return name ? storedMark(name, digestOf(`number ${scalar}`)) : scalar;
    });
    return alreadyMasked(masked as T);
  }

  /** Restores a masked value. It throws if a secret is no longer set, or has changed. */
  unmask<T>(value: T): Unmasked<T> {
    const replacer = this.#unmasking(asText);
    const restore = (scalar: string | number | bigint): Value => {
      if (typeof scalar !== "string" || !holdsMark(scalar)) return scalar;
      // A secret that was a number is stored as a mark by itself, and becomes a number again.
      const found = findStoredMark(scalar);
      const digits = found?.mark === scalar ? this.#read(found.name) : undefined;
      return digits && digestOf(`number ${digits}`) === found?.digest ? parseNumber(digits) : replacer.whole(scalar);
    };
    return mapScalars(value as Value, restore) as Unmasked<T>;
  }

  /** `redact` for text that comes in chunks. */
  redactStream(): ChunkFilter {
    return filterWith(() => this.#redacting());
  }

  /** `mask` and `unmask` for bytes that come in chunks, as Latin-1 strings. */
  maskBytes(): ChunkFilter {
    return filterWith(() => this.#masking(asBytes));
  }

  unmaskBytes(): ChunkFilter {
    return filterWith(() => this.#unmasking(asBytes));
  }

  #withoutCutSecret(text: string): string {
    for (const [value, name] of this.#names) {
      const at = text.lastIndexOf(value.slice(0, 2 * MIN_LENGTH));
      // The rest is not compared, or a caller who has its own text echoed could guess it a character at a time.
      if (at >= 0 && text.length - at <= value.length) return text.slice(0, at) + plainMark(name);
    }
    return text;
  }

  #read(name: string): string | undefined {
    const value = this.#source.variable(name);
    if (typeof value !== "string") return undefined;
    this.add(name, value);
    return value;
  }

  #replacer(key: string, create: () => Replacer, kept = this.#replacers): Replacer {
    if (!kept.has(key)) kept.set(key, create());
    return kept.get(key) as Replacer;
  }

  #table(replacement: (name: string, form: string) => string): [string, string][] {
    return [...this.#names].flatMap(([value, name]) =>
      formsOf(value).map((form): [string, string] => [form, replacement(name, form)]),
    );
  }

  #redacting(): Replacer {
    return this.#replacer("redact", () => new Replacer(asText, this.#table(plainMark), plainMark));
  }

  #masking(encode: TextEncoding): Replacer {
    return this.#replacer(`mask ${encode === asText}`, () => {
      const marks = this.#table((name, form) => storedMark(name, digestOf(form)));
      return new Replacer(encode, marks, (name, digest, primes) => storedMark(name, digest, `${primes}'`));
    });
  }

  #unmasking(encode: TextEncoding): Replacer {
    const restored = new Map<string, string>();
    const restore = (name: string, digest: string, primes: string) => {
      if (primes) return storedMark(name, digest, primes.slice(1));
      if (!restored.has(name + digest)) restored.set(name + digest, this.#restore(name, digest));
      return restored.get(name + digest) as string;
    };
    return this.#replacer(`unmask ${encode === asText}`, () => new Replacer(encode, [], restore), this.#unmaskers);
  }

  #restore(name: string, digest: string): string {
    const current = this.#read(name);
    const values = [...this.#names].flatMap(([value, known]) => (known === name || value === current ? value : []));
    const form = values.flatMap(formsOf).find((form) => digestOf(form) === digest);
    if (form !== undefined) return form;
    throw new BehestError(
      "config_error",
      `A stored value holds the secret ${name}, which ${current ? "has changed since" : "is no longer set"}.`,
      { suggestion: `Set ${name} to the value that it had, or run the plan again from the start.` },
    );
  }
}
