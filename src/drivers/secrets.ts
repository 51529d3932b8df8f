import { createHash } from "node:crypto";
import { BehestError } from "../errors.ts";
import { references, render } from "../expression/template.ts";
import { isFields, parseNumber, type Value } from "../expression/value.ts";
import type { Home } from "../home/home.ts";
import { secretScope } from "../plan/fill.ts";
import { asBytes, asText, type Filter, filterWith, Replacer, type View } from "./marks.ts";

/** Masking anything shorter would ruin ordinary text. */
const MIN_LENGTH = 6;

const CREDENTIAL = /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY|CREDENTIALS?|_(KEY|PAT|PASS|PWD))(_?\d*$|_)/i;
const ABOUT_A_CREDENTIAL =
  /_(FILE|PATH|DIR|URL|URI|NAME|TYPE|ID|ENV|HEADER|COMMAND|BACKEND|STORE|LIMIT)$|^GIT_CONFIG_KEY/i;
const URL_PASSWORD = /^\w[\w+.-]*:\/\/[^/@:]*:([^/@]+)@/;
const SETTINGS = ["OPENAI_BASE_URL", "OPENAI_MODEL"];

const isCredential = (name: string, value: string): boolean =>
  (CREDENTIAL.test(name) && !ABOUT_A_CREDENTIAL.test(name)) || URL_PASSWORD.test(value);

const digestOf = (form: string): string => createHash("sha256").update(form).digest("hex").slice(0, 6);
const markOf = (name: string, digest: string, primes = ""): string => `‹secret ${name} #${digest}${primes}›`;
const plainMark = (name: string): string => `‹secret ${name}›`;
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
  const parts = [value.trim(), URL_PASSWORD.exec(value)?.[1] ?? "", ...lines];
  const forms = [value, ...parts, ...json, encodeURIComponent(bytes.toString()), inForm, ...base64];
  return [...new Set(forms)].filter((form) => form.length >= MIN_LENGTH);
}

function mapScalars(value: Value, change: (scalar: string | number | bigint) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  if (!isFields(value))
    return value === null || value === undefined || typeof value === "boolean" ? value : change(value);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [change(name), mapScalars(field, change)]));
}

/** The variables that hold behest's own keys. No step inherits them. */
export function ownKeys(home: Home): string[] {
  const { api_key_env, embeddings } = home.config.model ?? {};
  const names = [
    "OPENAI_API_KEY",
    "BEHEST_TOKEN",
    "TEMPORAL_API_KEY",
    api_key_env,
    typeof embeddings === "object" && embeddings.api_key_env,
  ];
  return names.filter((name) => typeof name === "string");
}

/** Replacers are slow to build, and one call makes several `Secrets`, so those that start alike share theirs. */
const shared = new WeakMap<Home, { known: string; replacers: Map<string, Replacer> }>();

function replacersFor(home: Home, names: Map<string, string>): Map<string, Replacer> {
  const known = JSON.stringify([...names]);
  const last = shared.get(home);
  const replacers = last?.known === known ? last.replacers : new Map();
  shared.set(home, { known, replacers });
  return replacers;
}

/** Knows the user's secrets, and keeps them out of what is stored, shown or sent to a model. */
export class Secrets {
  /** `secrets` in a manifest's templates. What is read through it is masked from then on. */
  readonly scope = secretScope((name) => this.#read(name));
  readonly #home: Home;
  /** The name of each value. */
  readonly #names = new Map<string, string>();
  #replacers = new Map<string, Replacer>();
  readonly #unmaskers = new Map<string, Replacer>();

  constructor(home: Home) {
    this.#home = home;
    for (const [name, value = ""] of Object.entries(home.dotenv)) if (!SETTINGS.includes(name)) this.add(name, value);
    for (const [name, value = ""] of Object.entries(home.inherited))
      if (isCredential(name, value)) this.add(name, value);
    for (const name of ownKeys(home)) this.#read(name);
    this.#replacers = replacersFor(home, this.#names);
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
        suggestion: `Add ${name}=… to ${this.#home.file(".env")}, or export it.`,
      });
    }
  }

  /** For good: for errors, logs and prompts. It is safe to apply twice. */
  redact(text: string): string {
    // A message may have cut a value short, in the middle of a secret.
    return this.#redacting()
      .whole(text)
      .replace(/([^…]*)(…|$)/g, (whole, before, dots) => (dots ? this.#withoutCutSecret(before) + dots : whole));
  }

  /** For storing. `unmask` takes it back exactly, so apply each of them once. */
  mask(value: Value): Value {
    const replacer = this.#masking(asText);
    return mapScalars(value, (scalar) => {
      if (typeof scalar === "string") return replacer.whole(scalar);
      const name = this.#names.get(String(scalar));
      return name ? markOf(name, digestOf(`number ${scalar}`)) : scalar;
    });
  }

  /** Throws if a secret is no longer set, or has changed. */
  unmask(value: Value): Value {
    const replacer = this.#unmasking(asText);
    return mapScalars(value, (scalar) => {
      if (typeof scalar !== "string" || !scalar.includes("‹secret ")) return scalar;
      const [, name, digest] = /^‹secret (\S+) #(\w+)›$/.exec(scalar) ?? [];
      const digits = name && this.#read(name);
      return digits && digestOf(`number ${digits}`) === digest ? parseNumber(digits) : replacer.whole(scalar);
    });
  }

  /** `redact` for text that comes in chunks. */
  redactStream(): Filter {
    return filterWith(() => this.#redacting());
  }

  /** `mask` and `unmask` for bytes that come in chunks, as Latin-1 strings. */
  maskBytes(): Filter {
    return filterWith(() => this.#masking(asBytes));
  }

  unmaskBytes(): Filter {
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
    const value = this.#home.variable(name);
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

  #masking(view: View): Replacer {
    return this.#replacer(`mask ${view === asText}`, () => {
      const marks = this.#table((name, form) => markOf(name, digestOf(form)));
      return new Replacer(view, marks, (name, digest, primes) => markOf(name, digest, `${primes}'`));
    });
  }

  #unmasking(view: View): Replacer {
    const restored = new Map<string, string>();
    const restore = (name: string, digest: string, primes: string) => {
      if (primes) return markOf(name, digest, primes.slice(1));
      if (!restored.has(name + digest)) restored.set(name + digest, this.#restore(name, digest));
      return restored.get(name + digest) as string;
    };
    return this.#replacer(`unmask ${view === asText}`, () => new Replacer(view, [], restore), this.#unmaskers);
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
