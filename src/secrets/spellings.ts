// Which texts are masked for one secret. A long secret is sought everywhere, in each of its encodings. One that is also
// ordinary text, such as `postgres` or `abc`, is sought only where it stands as a credential, as in `NAME=abc`.

import { credentialsWithin, namesCredential } from "./credentials.ts";
import type { SealedOrigin } from "./sealing.ts";

export interface Secret {
  name: string;
  value: string;
  origin: "variable" | SealedOrigin;
  /** behest itself has given it to a program or a server, which may well repeat it. */
  wasSent?: boolean;
}

/** A text to mask, and what must stand before it for that. */
export interface Spelling {
  before: string;
  text: string;
}

/** Anything shorter turns up in ordinary text by chance. */
export const MIN_LENGTH = 6;
const MIN_SENT_LENGTH = 4;
const SHORT_MIX_OF_LETTERS_AND_DIGITS = /^(?=.*\d)(?=.*[a-z]).{5}$/i;
/** A line of a longer secret, such as a private key, is masked by itself from this length. */
const MIN_LINE_LENGTH = 16;

/** The passwords that software comes with, and that local setups keep. They are also the names of that software. */
const COMMON_PASSWORD =
  /^(postgres(ql)?|mysql|mariadb|mongo(db)?|redis|rabbitmq|minio(admin)?|elastic|grafana|keycloak|airflow|wordpress|oracle|docker|ollama|admin|root|guest|user|test(ing)?|dev(elopment)?|local(host)?|default|example|dummy|empty|secret|pass(word)?|changeme)$/i;
/** Errors name an address without its query, and a webhook's token is in the path. */
const ADDRESS_BEFORE_QUERY = /^https?:\/\/[^/?#]+\/[^?#]+(?=[?#])/;
const ASSIGNMENTS = ["=", '="', "='", " = ", ' = "', ": ", ': "', ": '", '":"', '": "', " "];

export const isCommonPassword = (value: string): boolean => COMMON_PASSWORD.test(value);

/** Whether a text could as well be a word or a count in a result as a secret. */
export const looksOrdinary = (text: string): boolean => /^([A-Z]?[a-z]{1,12}|\d{1,6})$/.test(text);

/** A name such as `shop_dev`, which a local setup gives to its database, its user and its password alike. */
export const looksLikeName = (text: string): boolean =>
  /^[a-z]{1,12}[_-][a-z]{1,12}$/.test(text) && !/secret|pass|token|key/.test(text);

/** behest's own .env may hold plain settings too, and a short one of those is not masked at all. */
export const isSurelyCredential = ({ name, origin }: Secret): boolean => origin !== "variable" || namesCredential(name);

/** Whether a secret is masked wherever it shows, and not only beside its name. */
export function isSoughtEverywhere(secret: Secret): boolean {
  const { name, value, origin, wasSent } = secret;
  if (isCommonPassword(value)) return false;
  // A credential file holds settings too, such as NODE_ENV=production.
  if (origin === "data" && looksOrdinary(value) && !namesCredential(name)) return false;
  if (value.length >= MIN_LENGTH) return true;
  if (!isSurelyCredential(secret)) return false;
  return wasSent ? value.length >= MIN_SENT_LENGTH : SHORT_MIX_OF_LETTERS_AND_DIGITS.test(value);
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** Inside longer text a value starts at one of three offsets, and its neighbours change its first and last characters. */
function inBase64(bytes: Buffer, encoding: "base64" | "base64url"): string[] {
  const atOffset = (offset: number) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString(encoding);
    return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
  };
  return [bytes.toString(encoding), ...[0, 1, 2].map(atOffset)];
}

/** The ways in which a value shows up in output, starting with the value itself. */
export function encodingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const lines = value.split("\n").filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith("-----"));
  const address = ADDRESS_BEFORE_QUERY.exec(value) ?? [];
  const parts = [value.trim(), ...address, ...credentialsWithin(value), ...lines.map((line) => line.trim())];
  const json = [inJson(value), inJson(inJson(value)), inJson(value).replaceAll("/", "\\/")];
  const url = [encodeURIComponent(bytes.toString()), new URLSearchParams({ v: value }).toString().slice("v=".length)];
  const others = [...parts, ...json, ...url, ...inBase64(bytes, "base64"), ...inBase64(bytes, "base64url")];
  return [...new Set([value, ...others.filter((text) => text.length >= MIN_LENGTH)])];
}

export function spellingsOf(secret: Secret): Spelling[] {
  const { name, value, wasSent } = secret;
  if (isSoughtEverywhere(secret)) {
    return encodingsOf(value)
      .filter((text) => !isCommonPassword(text))
      .map((text) => ({ before: "", text }));
  }
  const afterName = ASSIGNMENTS.map((assignment) => name + assignment);
  const inRequest = wasSent ? ["=", "Bearer "] : [];
  return [...afterName, ...inRequest].map((before) => ({ before, text: value }));
}
