// Finds the credentials in a credential file, and in data that a plan is given, so that they can be masked.

import { matchAt } from "../core/text.ts";
import { isFields, type Value } from "../core/value.ts";
import { AUTH_SCHEME, clearlyNamesCredential, isPlainSetting, WELL_KNOWN_TOKEN } from "./credentials.ts";
import { looksOrdinary } from "./spellings.ts";
import { urlPasswordsIn } from "./url-login.ts";

export type Found = [name: string, value: string];

/** `NAME=value`, `name: value` and `"name": "value"`, up to the value. A line or a URL can hold several. */
const ASSIGNMENT = /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*[=:][ \t]*/g;
const QUOTED_VALUE = /"((?:[^"\\]|\\.){0,8000})"|'([^']{0,8000})'|`([^`]{0,8000})`/sy;
const BARE_VALUE = /(?:(?:Bearer|Basic|Token) +)?[^\s"']{1,8000}/iy;
/** A value longer than this is not searched for further assignments, or the work would grow with its square. */
const LONG_VALUE = 200;
const LINE_START = /(^|[\r\n])[\s-]*(export )?$/;
const REST_OF_LINE = /[^\r\n]{1,8000}/y;
/** Code and templates refer to a credential, and do not hold one. */
const REFERENCE = /^[$<{[(=>:]|\$\{|‹|^[A-Za-z_.]+[([]|^[A-Za-z_]+(\.[A-Za-z_]+)+[;,]?$/;

/** How .netrc, Maven's settings and .pgpass give a password, and how a file holds one token and nothing else. */
const PASSWORD_PLACES = [
  /(?<!\S)password[ \t]+([^\s=:]\S*)/g,
  /<(?:password|passphrase)>([^<]+)</g,
  /^[^\s:#]+:[\d*]+:[^\s:]+:[^\s:]+:(.+)$/gm,
  /^\s*([^\s=:#[{]+=*)\s*$/g,
];
/** A name and then a value with only a space between them, as in "--token X" and "my password is X". */
const SPOKEN_VALUE = /(password|passphrase|token|secret|api[ _-]?key) (?:is )?["']?([^\s"']{8,200})/gi;
const FILE_NAME = /\.[a-z]{2,5}$|\//;
const VERSION = /^[~^]?v?\d+\.\d+\.[\dx]/;
const RANDOM_WORD = /[\w+/.$-]{20,}=*/g;

interface Assignment {
  name: string;
  value: string;
  isQuoted: boolean;
  /** In a line that starts with its name, an unquoted value may go on past a space, as it does in .env and YAML. */
  restOfLine?: string;
}

function* assignmentsIn(text: string, isWanted: (name: string) => boolean): Generator<Assignment> {
  let endOfLongValue = 0;
  for (const { 0: start, 1: name = "", index } of text.matchAll(ASSIGNMENT)) {
    if (index < endOfLongValue || !isWanted(name)) continue;
    const at = index + start.length;
    const quoted = matchAt(QUOTED_VALUE, text, at);
    const value = quoted ? (quoted[1] ?? quoted[2] ?? quoted[3]) : matchAt(BARE_VALUE, text, at)?.[0];
    if (!value) continue;
    if (value.length > LONG_VALUE) endOfLongValue = at + value.length;
    const startsLine = LINE_START.test(text.slice(Math.max(0, index - 40), index));
    const restOfLine = !quoted && startsLine ? matchAt(REST_OF_LINE, text, at)?.[0].replace(/\s#.*/, "") : undefined;
    yield { name, value, isQuoted: quoted !== null, restOfLine: restOfLine?.trim() };
  }
}

/** Under a name such as `token`, a plain word is more likely data than a credential. */
function isCredentialValue(name: string, value: string): boolean {
  if (isPlainSetting(name, value) || REFERENCE.test(value) || VERSION.test(value)) return false;
  const isVariableOrPassword = name === name.toUpperCase() || /passw/i.test(name);
  return isVariableOrPassword || !looksOrdinary(value);
}

function* spokenCredentials(text: string): Generator<Found> {
  for (const [, name = "", word = ""] of text.matchAll(SPOKEN_VALUE)) {
    const value = word.replace(/[.,;:?)]+$/, "");
    // Without a digit, it is most likely the next word of a sentence.
    if (isRandom(value) && !FILE_NAME.test(value) && isCredentialValue(name, value)) yield [name, value];
  }
}

/** The cells of a CSV or TSV text that stand under a heading such as `password`. */
function* credentialsInTable(text: string): Generator<Found> {
  const header = /^\uFEFF?([\w ,;\t"-]{1,4000})\r?\n/.exec(text)?.[1] ?? "";
  const separator = /[,;\t]/.exec(header)?.[0];
  if (!separator) return;
  const cell = new RegExp(`(?:^|${separator})(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  // The space keeps an empty first cell from swallowing the separator after it.
  const cellsOf = (line: string) =>
    Array.from(
      (line.startsWith(separator) ? ` ${line}` : line).matchAll(cell),
      ([, quoted, bare = ""]) => quoted ?? bare.trim(),
    );
  const names = cellsOf(header);
  const columns = [...names.entries()].filter(([, name]) => clearlyNamesCredential(name));
  if (columns.length === 0) return;
  for (const line of text.split(/\r?\n/).slice(1)) {
    const cells = cellsOf(line);
    for (const [at, name] of columns) if (cells[at] && isCredentialValue(name, cells[at])) yield [name, cells[at]];
  }
}

/** The credentials in any text: well-known tokens, private keys, and the values that credentials' names are given. */
export function credentialsInText(text: string): Found[] {
  const found: Found[] = [];
  for (const { name, value, restOfLine = value } of assignmentsIn(text, clearlyNamesCredential)) {
    const token = value.replace(AUTH_SCHEME, "");
    if (!isCredentialValue(name, token)) continue;
    found.push([name, token]);
    if (name === name.toUpperCase() && restOfLine !== value) found.push([name, restOfLine]);
    // In a URL's query, a cookie or a list, the value ends at the separator.
    const [first = ""] = token.split(/[&;,]/, 1);
    if (first !== token && isCredentialValue(name, first)) found.push([name, first]);
  }
  for (const [token] of text.matchAll(WELL_KNOWN_TOKEN)) found.push(["token", token]);
  return [...found, ...spokenCredentials(text), ...credentialsInTable(text)];
}

/** An ordinary file also has labels and type names under such names, as in `password: string`, so words are left out. */
export const credentialsInSettings = (text: string): Found[] =>
  credentialsInText(text).filter(([, value]) => !/^[\p{L} .:…!?-]+$/u.test(value) || value.length >= 40);

/** The name that a command line gives to the argument after this one, as in `--token X`. */
const flagName = (argument: Value | undefined): string | undefined =>
  typeof argument === "string" ? /^--(?!no-)([\w-]+)$/.exec(argument)?.[1] : undefined;

/** The credentials in a value, at any depth. `name` is that of the field which holds it. */
export function* credentialsInData(value: Value | undefined, name = ""): Generator<Found> {
  if (Array.isArray(value)) {
    for (const [at, item] of value.entries()) {
      const isOption = typeof item === "string" && item.startsWith("-");
      yield* credentialsInData(item, (!isOption && flagName(value[at - 1])) || name);
    }
  } else if (isFields(value)) {
    for (const [key, field] of Object.entries(value)) yield* credentialsInData(field, key);
    // In `{ key: "db.password", value: … }`, one field gives the other its name.
    const label = value.key ?? value.name;
    const lastName = typeof label === "string" ? /([\w-]{1,100})["'\]]*$/.exec(label.slice(-200))?.[1] : undefined;
    if (lastName && typeof value.value === "string") yield* credentialsInData(value.value, lastName);
  } else if (typeof value === "string") {
    const token = value.replace(AUTH_SCHEME, "");
    if (clearlyNamesCredential(name) && isCredentialValue(name, token)) yield [name, token];
    yield* credentialsInText(value);
  }
}

const isRandom = (word: string): boolean => /\d/.test(word) && /[a-z]/i.test(word) && !/^[/.]/.test(word);

/** What is clearly a credential in a credential file. It leaves out the settings that stand beside them. */
export function credentialsInFile(text: string): Found[] {
  const passwords = PASSWORD_PLACES.flatMap((place) => Array.from(text.matchAll(place), ([, value = ""]) => value));
  const named = [...assignmentsIn(text, () => true)].filter(
    ({ name, value }) => !isPlainSetting(name, value) && (clearlyNamesCredential(name) || isKeyLike(value)),
  );
  return [
    ...credentialsInText(text),
    ...named.map(({ name, value }): Found => [name, value]),
    ...[...passwords, ...urlPasswordsIn(text)].map((value): Found => ["password", value]),
  ];
}

const isKeyLike = (value: string): boolean => /^[\w+/.=-]{20,}$/.test(value) && isRandom(value);

/** Every value in a credential file, since its names need not say which of them are secret. */
export function valuesInFile(text: string): Found[] {
  const found = credentialsInFile(text);
  const withoutKeys = text.replace(WELL_KNOWN_TOKEN, "");
  const isJson = /^\s*[{[]\s*["{]/.test(text);
  for (const line of withoutKeys.split(/\r?\n|\r/)) {
    const assignments = [...assignmentsIn(line, () => true)];
    for (const { name, value, isQuoted, restOfLine = value } of isJson ? assignments : assignments.slice(0, 1)) {
      const isStructure = isJson ? !isQuoted : /^[=|>{[]+$/.test(value);
      if (isStructure || isPlainSetting(name, value) || /^\d{1,5}$/.test(value)) continue;
      found.push([name, restOfLine]);
      // A reader of JSON or YAML gives a quoted value with its escapes undone.
      if (value.includes("\\")) found.push([name, value.replaceAll("\\n", "\n").replace(/\\(.)/g, "$1")]);
    }
  }
  const unassigned = withoutKeys.replace(/^.*[=:][ \t]*[^\s=].*$/gm, "");
  for (const [word] of unassigned.matchAll(RANDOM_WORD)) if (isRandom(word)) found.push(["token", word]);
  return found;
}
