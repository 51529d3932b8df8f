import { createHash } from "node:crypto";
import { markName, plainMark, storedMark } from "./marks.ts";
import { type Charset, Replacer } from "./replacer.ts";
import type { Sealer } from "./sealing.ts";
import { isSoughtEverywhere, isSurelyCredential, type Secret, type Spelling, spellingsOf } from "./spellings.ts";

/** One pattern seeks them all, and it must stay quick to build. Past these counts it takes less, and then nothing. */
const MOST_WITH_ENCODINGS = 200;
const MOST_SOUGHT = 2000;
/** A longer value is masked in pieces, so that each of its encodings fits in a mark. */
const LONGEST_SEALED = 4000;
const PIECES = /.{1,1000}/gsu;

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 6);

/** The secrets that one `Secrets` has met so far, and the replacers that mask them. */
export class KnownSecrets {
  readonly #sealer: Sealer;
  /** Those that are masked wherever they show, by value. */
  readonly #everywhere = new Map<string, Secret>();
  /** Those that are masked only beside their names, by `name=value`. */
  readonly #besideName = new Map<string, Secret>();
  #replacers = new Map<string, Replacer>();

  constructor(sealer: Sealer) {
    this.#sealer = sealer;
  }

  /** A value keeps the name and origin under which it was first met. */
  add(given: Secret): void {
    const { value, origin, wasSent } = given;
    if (!value.trim()) return;
    if (origin !== "variable" && Buffer.byteLength(value) > LONGEST_SEALED) {
      for (const [piece] of value.matchAll(PIECES)) this.add({ ...given, value: piece });
      return;
    }
    const secret = { ...given, name: markName(given.name) };
    const isEverywhere = this.#everywhere.has(value) || isSoughtEverywhere(secret);
    if (!isEverywhere && !isSurelyCredential(secret)) return;
    const [secrets, key] = isEverywhere ? [this.#everywhere, value] : [this.#besideName, `${secret.name}=${value}`];
    const known = secrets.get(key);
    if (known && (known.wasSent || !wasSent)) return;
    secrets.set(key, known ? { ...known, wasSent } : secret);
    // That a secret was sent changes its spellings only if it is sought beside its name.
    if (!known || !isEverywhere) this.#replacers = new Map();
  }

  all(): Secret[] {
    return [...this.#everywhere.values(), ...this.#besideName.values()];
  }

  /** The secret that a text is as a whole. `field` is the name that the text stands under. */
  find(text: string, field = ""): Secret | undefined {
    return (
      this.#everywhere.get(text) ?? (this.#besideName.size > 0 ? this.#besideName.get(`${field}=${text}`) : undefined)
    );
  }

  /** A copy that starts with the same replacers, which are slow to build. */
  copy(): KnownSecrets {
    const copy = new KnownSecrets(this.#sealer);
    for (const secret of this.all()) copy.add(secret);
    copy.#replacers = this.#replacers;
    return copy;
  }

  /** The mark that is stored for one spelling of a secret. */
  markFor({ name, origin }: Secret, text: string, isNumber = false): string {
    if (origin === "variable") return storedMark(name, digestOf(isNumber ? `number ${text}` : text));
    return storedMark(name, this.#sealer.seal({ bytes: Buffer.from(text), origin, isNumber }));
  }

  /** Puts plain marks in the place of secrets. */
  redactor({ urls = true } = {}): Replacer {
    return this.#replacer(`redact ${urls}`, () => {
      const spellings = this.#spellings(({ name }) => plainMark(name));
      const urlPassword = urls ? () => plainMark("password") : undefined;
      return new Replacer("utf8", { spellings, mark: plainMark, urlPassword });
    });
  }

  /** Puts stored marks in the place of secrets. */
  masker(charset: Charset): Replacer {
    return this.#replacer(`mask ${charset}`, () => {
      return new Replacer(charset, {
        spellings: this.#spellings((secret, text) => this.markFor(secret, text)),
        mark: (name, reference, primes) => storedMark(name, reference, `${primes}'`),
        urlPassword: (bytes) => storedMark("password", this.#sealer.seal({ bytes, origin: "url", isNumber: false })),
      });
    });
  }

  #replacer(key: string, create: () => Replacer): Replacer {
    if (!this.#replacers.has(key)) this.#replacers.set(key, create());
    return this.#replacers.get(key) as Replacer;
  }

  #spellings(replace: (secret: Secret, text: string) => string) {
    let fromData = 0;
    const limited = (secret: Secret): Spelling[] => {
      // Only data can bring credentials by the thousand, and it must not crowd out the others.
      const isFromData = secret.origin === "data" || secret.origin === "url";
      if (!isFromData || ++fromData <= MOST_WITH_ENCODINGS) return spellingsOf(secret);
      return fromData <= MOST_SOUGHT ? spellingsOf(secret).slice(0, 1) : [];
    };
    return this.all().flatMap((secret) =>
      limited(secret).map((spelling) => ({ ...spelling, replacement: () => replace(secret, spelling.text) })),
    );
  }
}
