import type { Secrets } from "../../../drivers/secrets.ts";
import { hasExpression } from "../../../expression/template.ts";
import { isFields, mapValues, type Value } from "../../../expression/value.ts";
import { asTemplate } from "../../../plan/fill.ts";

const CREDENTIAL_NAME =
  /(^|[^a-z])(key|auth|pat|pass|pwd|dsn|sig)$|(api|access|private|secret).?key$|(token|secret|passw(or)?d|passphrase|authorization|credentials?|cookie|signature)$/i;
/** Such a name is about a credential, or about paging, and its value is none. */
const HARMLESS_NAME = /(sort|page|next|continuation|idempotency|partition|primary)[_-]?(key|token)$/i;
const HARMLESS_VALUE = /^(true|false|none|null|\d{0,3})$|^(~|\.{0,2})\//i;
const WELL_KNOWN =
  /\b(sk-[\w-]{20,}|[rs]k_(?:live|test)_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[a-z]-[\w-]{10,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|npm_\w{30,}|behest_[\da-f]{48}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+)|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+-----END [A-Z ]*-----/g;
const EXPRESSIONS = /(\$\{\{.*?\}\})/s;
/** Text in an expression, such as a fallback. A field's name in brackets, or a prefix like "Bearer ", is no credential. */
const QUOTED = /\[?("[^"]*"|'[^']*')/g;
const QUOTED_CREDENTIAL = /^["'].{5,}[^\s:]["']$(?<!^.[\w.-]+=.)/;
const SCHEME = /^(?:Bearer|Basic|Token) +/i;
/** Where a credential stands inside a text: what comes before it, its name if it has one, and the credential. */
const PLACES = [
  /(:\/\/[^/:@\s]*:)()([^/@\s]+)(?=@)/g,
  /(\bhooks\.slack\.com\/services\/|\bdiscord\.com\/api\/webhooks\/)()([\w/-]{20,})/g,
  /(\bBearer +)()([\w.~+/=-]{8,})/g,
  /((?<![\w-])([\w-]{1,40})(?:=["']?|["']: ?["']))([^\s&;#"']+)/g,
  /((?:^|["'])([\w-]{1,40}): +(?:Bearer +|Basic +|token +)?)([^\s"']+)(?=$|["'])/gi,
  /((?<![\w-])--([\w-]{1,40}) +["']?)([^\s"'-][^\s"']*)/g,
];
/** These describe data, and hold none apart from a `default`. */
const WORDS = new Set(["enum", "required", "type", "format", "flag"]);
const SENT = new Set(["query", "headers", "env"]);

const namesCredential = (name: string): boolean => CREDENTIAL_NAME.test(name) && !HARMLESS_NAME.test(name);

/** A value with `${{ secrets.NAME }}` in the place of each credential that was written out in it. */
export function withoutCredentials<T>(value: T, namespace: string, secrets: Secrets): T {
  const secret = (name: string) => `secrets.${name.replace(/\W+/g, "_").replace(/^\d/, "_$&")}`;
  const secretFor = (label: string) => secret(`${namespace}_${label}`.toUpperCase());
  const named = (label: string) => asTemplate(secretFor(label));
  /** Leaves expressions alone, also those that an earlier change has made. */
  const inLiterals = (text: string, change: (literal: string) => string) =>
    text
      .split(EXPRESSIONS)
      .map((part, index) => (index % 2 ? part : change(part)))
      .join("");

  function scrubText(text: string, name: string): string {
    let clean = secrets.redact(text);
    if (clean !== text) clean = clean.replace(/‹secret ([\w.-]+)›/g, (_, known) => asTemplate(secret(known)));
    if (namesCredential(name) && !hasExpression(clean) && !HARMLESS_VALUE.test(clean))
      return (SCHEME.exec(clean)?.[0] ?? "") + named(name);
    if (namesCredential(name)) {
      const lift = (quoted: string) => (QUOTED_CREDENTIAL.test(quoted) ? secretFor(name) : quoted);
      clean = clean.replace(new RegExp(EXPRESSIONS, "gs"), (expression) => expression.replace(QUOTED, lift));
    }
    clean = inLiterals(clean, (literal) => literal.replace(WELL_KNOWN, () => named("token")));
    // One inside an expression cannot become a reference.
    clean = clean.replace(WELL_KNOWN, "‹secret›");
    for (const place of PLACES) {
      clean = inLiterals(clean, (literal) =>
        literal.replace(place, (whole, before: string, label: string, found: string) =>
          label && (!namesCredential(label) || HARMLESS_VALUE.test(found) || SCHEME.test(`${found} `))
            ? whole
            : before + named(label || "token"),
        ),
      );
    }
    return clean;
  }

  function scrub(part: Value, name: string): Value {
    if (typeof part === "string") return scrubText(part, name);
    if (typeof part === "number" || typeof part === "bigint")
      return scrubText(String(part), name) === String(part) ? part : named(name);
    if (Array.isArray(part)) return part.map((item, index) => scrub(item, flagOf(part[index - 1], item)));
    if (!isFields(part)) return part;
    return mapValues(part, (field, key) => {
      if (WORDS.has(key) && !isFields(field)) return secrets.mask(field);
      // A bare `key` is far more often a field to sort or group by, unless it is sent with a request.
      if (key === "key" && !SENT.has(name)) return scrub(field, "");
      // An input's default, and a flag's value, go by the name of that input or flag.
      return scrub(
        field,
        /^(default|const|example)$/.test(key) ? name : key === "value" ? flagOf(part.flag, field) : key,
      );
    });
  }

  return scrub(value as Value, "") as T;
}

/** The name that a command line gives to an argument, as in `--token X` and curl's `-u name:password`. */
function flagOf(before: Value | undefined, argument: Value): string {
  if (typeof before !== "string" || typeof argument !== "string" || argument.startsWith("-")) return "";
  if (/^(-u|--user)$/.test(before) && /^\D[^:]*:./.test(argument)) return "auth";
  return /^--(?!no-)([\w-]+)$/.exec(before)?.[1] ?? "";
}
