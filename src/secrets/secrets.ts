// This folder keeps credentials out of whatever is stored, shown or sent to a model. Start here, with `Secrets`.
//
//   credentials.ts       what a credential is           credential-files.ts  which files hold them
//   find.ts              finds them in files and data   spellings.ts         which texts are masked for each
//   marks.ts             the text in a secret's place   sealing.ts           how a mark carries a secret
//   masked.ts            the type that the store takes  extract.ts, scrub.ts take them out of definitions

import { BehestError } from "../core/errors.ts";
import { parseNumber, type Value } from "../core/value.ts";
import { references, render } from "../expression/template.ts";
import { credentialsWithin, isCredential } from "./credentials.ts";
import type { Found } from "./find.ts";
import { digestOf, KnownSecrets } from "./known-secrets.ts";
import { mapScalars, type Scalar } from "./map-scalars.ts";
import { findStoredMark, holdsMark, isSealed, plainMark, replaceStoredMarks, storedMark } from "./marks.ts";
import { alreadyMasked, type Masked, type Unmasked } from "./masked.ts";
import { patchScanner } from "./patches.ts";
import { type Charset, type ChunkFilter, filterWith, Replacer } from "./replacer.ts";
import { secretScope } from "./scope.ts";
import { KEY_FILE, type SealedOrigin, Sealer } from "./sealing.ts";
import {
  encodingsOf,
  isCommonPassword,
  isSoughtEverywhere,
  looksLikeName,
  looksOrdinary,
  MIN_LENGTH,
} from "./spellings.ts";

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

const SETTINGS = ["OPENAI_BASE_URL", "OPENAI_MODEL"];

/** The names and values of the variables that are masked from the start. */
function secretVariables(source: SecretSource): Found[] {
  const withValues = (variables: SecretSource["dotenv"]) =>
    Object.entries(variables).map(([name, value = ""]): Found => [name, value]);
  return [
    ...withValues(source.dotenv).filter(([name]) => !SETTINGS.includes(name)),
    ...withValues(source.inherited).filter(
      ([name, value]) => isCredential(name, value) || credentialsWithin(value).length > 0,
    ),
    ...source.ownKeys.map((name): Found => [name, source.variable(name) ?? ""]),
  ];
}

/** One call makes several `Secrets`. While the variables stay the same, they start from the same knowledge. */
const starts = new WeakMap<SecretSource, { variables: string; sealer: Sealer; known: KnownSecrets }>();

function startFor(source: SecretSource) {
  const variables = secretVariables(source);
  const last = starts.get(source);
  if (last?.variables === JSON.stringify(variables)) return last;
  const sealer = new Sealer(source.file(KEY_FILE));
  const known = new KnownSecrets(sealer);
  for (const [name, value] of variables) known.add({ name, value, origin: "variable" });
  const start = { variables: JSON.stringify(variables), sealer, known };
  starts.set(source, start);
  return start;
}

/** Knows the user's secrets, and keeps them out of what is stored, shown or sent to a model. */
export class Secrets {
  /** `secrets` in a manifest's templates. What is read through it is masked from then on. */
  readonly scope = secretScope((name) => this.#read(name, true));
  readonly #source: SecretSource;
  readonly #sealer: Sealer;
  readonly #known: KnownSecrets;
  readonly #unmaskers = new Map<Charset, Replacer>();
  /** The text of each variable's mark that has been restored. */
  readonly #restored = new Map<string, string>();

  constructor(source: SecretSource) {
    const { sealer, known } = startFor(source);
    this.#source = source;
    this.#sealer = sealer;
    this.#known = known.copy();
  }

  /** Another `Secrets` for the same user. Neither knows what the other learns. */
  fresh(): Secrets {
    return new Secrets(this.#source);
  }

  /** Masks one more value, such as a token that a server has just issued. It can be restored only in this job. */
  add(name: string, value: string): void {
    this.#known.add({ name, value, origin: "variable", wasSent: true });
  }

  /** Masks credentials that no variable holds. Their marks are sealed, so they can be restored later. */
  learn(found: Iterable<Found>, origin: SealedOrigin): void {
    for (const [name, value] of found) this.#known.add({ name, value, origin, wasSent: origin === "password" });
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
        unsetSecret: name,
      });
    }
  }

  /** Hides secrets in an error, a log or a prompt. They cannot be restored, and applying it twice does no harm. */
  redact(text: string, options?: { urls: boolean }): string {
    const redacted = this.#known.redactor(options).whole(text);
    if (!redacted.includes("…")) return redacted;
    // A message may have cut a value short, in the middle of a secret.
    const pieces = redacted.split("…");
    const last = pieces.pop() as string;
    return [...pieces.map((piece) => this.#withoutCutSecret(piece)), last].join("…");
  }

  /** Hides secrets throughout a value. They cannot be restored. */
  redactValue(value: Value): Value {
    const redactor = this.#known.redactor();
    return mapScalars(value, (scalar, field) => {
      const secret = this.#known.find(String(scalar), field);
      if (secret) return plainMark(secret.name);
      return typeof scalar === "string" ? redactor.whole(scalar) : scalar;
    });
  }

  /** Hides secrets in a value that is to be stored. `unmask` restores it exactly, so apply each of them once. */
  mask<T>(value: T): Masked<T> {
    const masker = this.#known.masker("utf8");
    const masked = mapScalars(value as Value, (scalar, field) => {
      const secret = this.#known.find(String(scalar), field);
      if (secret) return this.#known.markFor(secret, String(scalar), typeof scalar !== "string");
      return typeof scalar === "string" ? masker.whole(scalar) : scalar;
    });
    return alreadyMasked(masked as T);
  }

  /** Restores a masked value. It throws if a secret is no longer set, or has changed. */
  unmask<T>(value: T): Unmasked<T> {
    const restore = (scalar: Scalar): Value => {
      if (typeof scalar !== "string" || !holdsMark(scalar)) return scalar;
      return this.#numberIn(scalar) ?? this.#unmasker("utf8").whole(scalar);
    };
    return mapScalars(value as Value, restore) as Unmasked<T>;
  }

  /**
   * A masked result for the person who ran the job. It gives back what was sealed from one of these origins, and a word
   * that only happens to be a variable's value too. Every other mark stays.
   */
  reveal(value: Value, origins: SealedOrigin[]): Value {
    return mapScalars(value, (scalar, field) => {
      if (typeof scalar !== "string" || !holdsMark(scalar)) return scalar;
      let whole: Value | undefined;
      const revealed = replaceStoredMarks(scalar, ({ mark, name, reference }, offset) => {
        const before = offset === 0 ? field : scalar.slice(Math.max(0, offset - name.length - 5), offset);
        const isShown = isSealed(reference)
          ? this.#isSealedFrom(origins, name, reference)
          : this.#isMereWord(name, reference, before);
        if (!isShown) return mark;
        const restored = this.unmask<Value>(mark) as Value;
        if (mark === scalar) whole = restored;
        return String(restored);
      });
      return whole ?? revealed;
    });
  }

  /** `redact` for text that comes in chunks. */
  redactStream(): ChunkFilter {
    return filterWith(() => this.#known.redactor());
  }

  /** `mask` and `unmask` for bytes that come in chunks, as Latin-1 strings. */
  maskBytes(): ChunkFilter {
    const findInPatch = patchScanner();
    const mask = filterWith(() => this.#known.masker("latin1"));
    return (chunk) => {
      // A large patch is stored as it comes, before any step has seen it.
      const found = findInPatch(chunk ?? "\n");
      this.learn(
        found.map(([name, value]): Found => [name, Buffer.from(value, "latin1").toString()]),
        "data",
      );
      return mask(chunk);
    };
  }

  unmaskBytes(): ChunkFilter {
    return filterWith(() => this.#unmasker("latin1"));
  }

  #isSealedFrom(origins: SealedOrigin[], name: string, reference: string): boolean {
    try {
      const { bytes, origin } = this.#sealer.open(name, reference);
      return origins.includes(origin) || isCommonPassword(bytes.toString());
    } catch {
      // A worker with a key of its own sealed it. The job has ended, so the mark is shown in place of an error.
      return false;
    }
  }

  /** Whether a variable's mark, after the text `before`, stands for an ordinary word and not for the secret. */
  #isMereWord(name: string, digest: string, before: string): boolean {
    const word = this.#source.variable(name) ?? "";
    const isOrdinary = looksOrdinary(word) || looksLikeName(word);
    if (!isOrdinary || ![word, `number ${word}`].map(digestOf).includes(digest)) return false;
    const isBesideName = before.replace(/\W+$/, "").endsWith(name);
    return isCommonPassword(word) || !(isBesideName || this.#known.find(word, name)?.wasSent);
  }

  #withoutCutSecret(text: string): string {
    for (const { name, value } of this.#known.all().filter(isSoughtEverywhere)) {
      const at = value.length < MIN_LENGTH ? -1 : text.lastIndexOf(value.slice(0, 2 * MIN_LENGTH));
      // The rest is not compared, or a caller who has its own text echoed could guess it a character at a time.
      if (at >= 0 && text.length - at <= value.length) return text.slice(0, at) + plainMark(name);
    }
    return text;
  }

  #read(name: string, wasSent = false): string | undefined {
    const value = this.#source.variable(name);
    if (typeof value !== "string") return undefined;
    this.#known.add({ name, value, origin: "variable", wasSent });
    return value;
  }

  /** A secret that was a number is stored as a mark by itself, and becomes a number again. */
  #numberIn(text: string): Value | undefined {
    const found = findStoredMark(text);
    if (found?.mark !== text) return undefined;
    const { name, reference } = found;
    if (isSealed(reference)) {
      const { bytes, isNumber } = this.#unseal(name, reference);
      return isNumber ? parseNumber(bytes.toString()) : undefined;
    }
    const digits = this.#read(name);
    return digits && digestOf(`number ${digits}`) === reference ? parseNumber(digits) : undefined;
  }

  #unmasker(charset: Charset): Replacer {
    const mark = (name: string, reference: string, primes: string) => {
      if (primes) return storedMark(name, reference, primes.slice(1));
      return isSealed(reference) ? this.#unseal(name, reference).bytes : this.#restoreVariable(name, reference);
    };
    if (!this.#unmaskers.has(charset)) this.#unmaskers.set(charset, new Replacer(charset, { spellings: [], mark }));
    return this.#unmaskers.get(charset) as Replacer;
  }

  /** What is unsealed is in use again, so it is masked from then on. */
  #unseal(name: string, reference: string) {
    const sealed = this.#sealer.open(name, reference);
    this.learn([[name, sealed.bytes.toString()]], sealed.origin);
    return sealed;
  }

  #restoreVariable(name: string, digest: string): string {
    const restored = this.#restored.get(name + digest);
    if (restored !== undefined) return restored;
    const current = this.#read(name);
    const values = this.#known.all().flatMap((secret) => (secret.name === name ? secret.value : []));
    const candidates = [...(current ? [current] : []), ...values].flatMap(encodingsOf);
    const text = candidates.find((candidate) => digestOf(candidate) === digest);
    if (text === undefined) {
      throw new BehestError(
        "config_error",
        `A stored value holds the secret ${name}, which ${current ? "has changed since" : "is no longer set"}.`,
        { suggestion: `Set ${name} to the value that it had, or run the plan again from the start.` },
      );
    }
    this.#restored.set(name + digest, text);
    return text;
  }
}
