// A variable's secret is restored by reading the variable again. One that was piped in, typed as a password or found in
// a file has no such place, and yet a stored plan must run later and a job must resume. So its mark holds it encrypted,
// under a key that stays in the home. The secret is then gone when the plan or job that holds the mark is.

import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { BehestError } from "../core/errors.ts";

export const KEY_FILE = "mask.key";
const CIPHER = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Where a sealed secret came from: the user's own file or data, an input that takes a password, or a URL. */
const ORIGINS = ["data", "password", "url"] as const;
export type SealedOrigin = (typeof ORIGINS)[number];

export interface SealedSecret {
  bytes: Buffer;
  origin: SealedOrigin;
  /** It was a number, and not text. */
  isNumber: boolean;
}

/** Makes and opens the references of sealed marks. */
export class Sealer {
  readonly #keyFile: string;
  #keys: { cipher: Buffer; nonce: Buffer } | undefined;

  constructor(keyFile: string) {
    this.#keyFile = keyFile;
  }

  /** The nonce follows from the content, so equal secrets get equal marks, and equal plans still compare as equal. */
  seal({ bytes, origin, isNumber }: SealedSecret): string {
    if (!this.#keys && !existsSync(this.#keyFile)) createKeyFile(this.#keyFile);
    const keys = this.#readKeys();
    const content = Buffer.concat([Buffer.of(ORIGINS.indexOf(origin), Number(isNumber)), bytes]);
    const nonce = createHmac("sha256", keys.nonce).update(content).digest().subarray(0, NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, keys.cipher, nonce);
    const encrypted = Buffer.concat([cipher.update(content), cipher.final()]);
    return `=${Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString("base64url")}`;
  }

  open(name: string, reference: string): SealedSecret {
    const sealed = Buffer.from(reference.slice(1), "base64url");
    try {
      const decipher = createDecipheriv(CIPHER, this.#readKeys().cipher, sealed.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const content = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
      const origin = ORIGINS[content.readUInt8(0)] ?? "password";
      return { bytes: content.subarray(2), origin, isNumber: content.readUInt8(1) === 1 };
    } catch (cause) {
      const message = `A stored value holds the secret ${name}, which was not masked with ${this.#keyFile}.`;
      throw new BehestError("config_error", message, {
        suggestion: `Copy ${KEY_FILE} from the home that stored it, or make the plan again.`,
        cause,
      });
    }
  }

  #readKeys() {
    if (this.#keys) return this.#keys;
    const key = readFileSync(this.#keyFile, "utf8").trim();
    const derive = (purpose: string) => createHmac("sha256", key).update(purpose).digest();
    this.#keys = { cipher: derive("cipher"), nonce: derive("nonce") };
    return this.#keys;
  }
}

/** A link appears whole, and only once, so processes that start together agree on one key. */
function createKeyFile(file: string): void {
  const draft = `${file}.${randomBytes(6).toString("hex")}`;
  try {
    writeFileSync(draft, `${randomBytes(KEY_BYTES).toString("hex")}\n`, { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
