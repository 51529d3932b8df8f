// The one rule for what a credential is. Masking, imports, sharing with a team and showing a URL all ask here.

/** A name that has one of these anywhere, even as the end of a longer word such as PGPASSWORD, is a credential's. */
const CERTAIN_WORD =
  /(token|secret|passw(or)?d|passphrase|authorization|credential|cookie|signature|(api|access|private|secret)key)s?$/;
/** These are also ordinary words. They count unless they only start a name, as in KEY_LAYOUT. */
const SHORT_WORD = /^(keys?|pat|pass|pwd)$/;
/** These count only at the end, as in SHOP_AUTH. */
const FINAL_WORD = /^(o?auth|dsn|sig)$/;
/** A name that ends in one of these says something about a credential, and does not hold it. */
const DESCRIBING_WORD =
  /^(file|path|dir|folder|root|url|uri|endpoint|name|type|id|env|header|command|backend|store|limit|count|length|size|ttl|mode|method|format)$/;
/** The working folder, git's settings, and keys and tokens that only point into data. */
const HARMLESS_NAME = /^PWD$|^GIT_CONFIG_KEY/;
const POINTER_NAME = /(sort|page|next|continuation|idempotency|partition|primary)[_-]?(key|token)$/i;

/** A quick first test, which every name of a credential passes. */
const CREDENTIAL_LETTERS = /token|secret|pas|pat|pwd|auth|credential|cookie|sig|key|dsn/i;
const CLEAR_NAME =
  /passw(or)?d|passphrase|(token|secret|auth|authorization|cookie|(api|access|private|secret|client).?key)$/i;

const SWITCH_OR_COUNT = /^(true|false|none|null|\d{0,3})$/i;
/** A key in base64 can start with a slash too, so an absolute path must start as a system's folders do. */
const PATH = /^(~|\.\.?|\/(home|Users|root|etc|var|usr|opt|run|srv|mnt|tmp|app))\//;

/** Tokens that their issuers make recognisable, private keys, and the paths of webhooks. They are credentials under any name. */
export const WELL_KNOWN_TOKEN =
  /\b(sk-[\w-]{20,}|[rs]k_(?:live|test)_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[a-z]-[\w-]{10,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|npm_\w{30,}|behest_[\da-f]{48}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+)|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+-----END [A-Z ]*-----|\b(?<=hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]{20,}/g;
/** What comes before the token in an Authorization header. */
export const AUTH_SCHEME = /^(?:Bearer|Basic|Token) +/i;
const URL_PASSWORD = /^\w[\w+.-]*:\/\/[^/@:]*:([^/@]+)@/;

/** The words of `SHOP_API_KEY_2`, `x-api-key` or `accessToken`, in lower case and without numbers. */
const wordsOf = (name: string): string[] =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .match(/[a-z]+/g) ?? [];

/** Whether a variable, header, flag or field of this name holds a credential. */
export function namesCredential(name: string): boolean {
  const words = wordsOf(name);
  const last = words.at(-1) ?? "";
  if (HARMLESS_NAME.test(name) || POINTER_NAME.test(name) || DESCRIBING_WORD.test(last)) return false;
  const laterWords = words.length > 1 ? words.slice(1) : words;
  return (
    words.some((word) => CERTAIN_WORD.test(word)) ||
    laterWords.some((word) => SHORT_WORD.test(word)) ||
    FINAL_WORD.test(last)
  );
}

/** As `namesCredential`, for names in any data, where `key`, `issue_key` and `signature` are mostly something else. */
export function clearlyNamesCredential(name: string): boolean {
  if (!CREDENTIAL_LETTERS.test(name) || !namesCredential(name)) return false;
  const isVariable = name === name.toUpperCase() && name.includes("_");
  return isVariable || CLEAR_NAME.test(name);
}

/** Whether a value is a switch, a count or a path, none of which is a credential under any name. */
export function isPlainSetting(name: string, value: string): boolean {
  const namesKeyFile = /credentials$/i.test(name) && value.startsWith("/");
  const countsTokens = /tokens$/i.test(name) && /^\d+$/.test(value);
  return namesKeyFile || countsTokens || SWITCH_OR_COUNT.test(value) || PATH.test(value);
}

export const isCredential = (name: string, value: string): boolean =>
  namesCredential(name) && !isPlainSetting(name, value);

export const passwordInUrl = (text: string): string | undefined => URL_PASSWORD.exec(text)?.[1];

/** One `name=value` of a connection string, a URL's query or a list of options. */
const SETTING = /(?<![\w.-])([\w.-]{1,100})=([^;&\s"']+)/g;
const CONNECTION_SECRET = /^(pwd|sig|AccountKey)$/i;

/** The credentials inside a longer value, such as the password of `Server=db;Password=…` or the token of a webhook. */
export function credentialsWithin(value: string): string[] {
  const settings = Array.from(value.matchAll(SETTING)).filter(
    ([, name = "", setting = ""]) =>
      (clearlyNamesCredential(name) || CONNECTION_SECRET.test(name)) &&
      !isPlainSetting(name, setting) &&
      !setting.startsWith("$"),
  );
  const tokens = value.match(WELL_KNOWN_TOKEN) ?? [];
  return [passwordInUrl(value) ?? [], settings.map(([, , setting = ""]) => setting), tokens].flat();
}

/** Whether a text, such as JSON or a list of settings, gives a value to a credential's name. */
export const assignsCredential = (text: string): boolean =>
  Array.from(text.matchAll(/(?<![\w-])([\w-]+)["']?\s*[:=]/g)).some(([, name = ""]) => namesCredential(name));

/** A location to show. The one that is stored may hold a password or a token, with which it is fetched again. */
export function withoutUrlCredentials(location: string): string {
  if (!/^https?:\/\//i.test(location) || location.includes("${{")) return location;
  return location
    .replace(/(?<=\/\/)[^/]*@/, "")
    .replace(/(?<=[?&]([\w-]+)=)[^&#]*/g, (value, name) => (namesCredential(name) ? "…" : value));
}
