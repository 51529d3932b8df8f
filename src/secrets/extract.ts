import { escapeTemplate } from "../expression/template.ts";
import { AUTH_SCHEME, assignsCredential, isPlainSetting, namesCredential } from "./credentials.ts";
import type { SecretSource } from "./secrets.ts";

/** In an imported definition, a long mix of letters and digits is taken for a key, whatever its name. */
const RANDOM_VALUE = /^(?=.*\d)(?=.*[a-z])[\w+/=.-]{20,}$/i;

export const isAddress = (text: string): boolean => /^[a-z][\w+.:-]*:\/\//i.test(text);

/** Holds a secret's place in a text until `toTemplate` escapes the rest. No argument or header can hold a NUL. */
export const secretSlot = (name: string): string => `\0${name}\0`;

export const toTemplate = (text: string): string =>
  text
    .split("\0")
    .map((part, index) => (index % 2 ? `\${{ secrets.${part} }}` : escapeTemplate(part)))
    .join("");

/**
 * Takes credentials out of texts, and leaves slots in their places. Plain settings stay in the text, because a secret
 * is masked wherever it shows, and `REGION=europe-west1` should not be.
 */
export class SecretExtractor {
  readonly secrets: Record<string, string> = {};

  constructor(
    private readonly source: SecretSource,
    private readonly prefix: string,
  ) {}

  extract(label: string, value: string): string {
    if (value.includes("\0")) return value;
    const stem = `${this.prefix}_${label}`.toUpperCase().replace(/[^A-Z0-9]+/g, "_");
    // A name in use may be another source's, so it is never given a new value.
    let free = stem;
    for (let count = 2; (this.secrets[free] ?? this.source.variable(free) ?? value) !== value; count++)
      free = `${stem}_${count}`;
    this.secrets[free] = value;
    return secretSlot(free);
  }

  inAddress(address: string): string {
    return address
      .replace(/(?<=:\/\/[^/:@]*:)[^/]+(?=@)/, (password) => this.extract("password", password))
      .replace(/(?<=[?&;]([\w-]+)=)[^&;#]+/g, (value, label) => this.named(label, value))
      .replace(/(?<=\/)(?=[\w=-]*\d)[\w=-]{32,}(?=[/?]|$)/g, (key) => this.extract("path", key));
  }

  named(label: string, value: string): string {
    if (isAddress(value)) return /dsn|webhook/i.test(label) ? this.extract(label, value) : this.inAddress(value);
    if (isPlainSetting(label, value)) return value;
    // Only the token is the secret, so that it is also masked where it shows without its scheme.
    const scheme = AUTH_SCHEME.exec(value)?.[0] ?? "";
    const token = value.slice(scheme.length);
    const isSecret = scheme || namesCredential(label) || RANDOM_VALUE.test(token) || assignsCredential(token);
    return isSecret ? scheme + this.extract(label, token) : value;
  }
}
