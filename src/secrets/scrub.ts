import { isFields, mapValues, type Value } from "../core/value.ts";
import { asTemplate, hasExpression } from "../expression/template.ts";
import { AUTH_SCHEME, isCredential, namesCredential, WELL_KNOWN_TOKEN } from "./credentials.ts";
import { replacePlainMarks, UNNAMED_MARK } from "./marks.ts";
import type { Secrets } from "./secrets.ts";

const EXPRESSIONS = /(\$\{\{.*?\}\})/s;
/** Quoted text in an expression, such as a fallback value, with the bracket before it if it is a field's name. */
const QUOTED = /\[?("[^"]*"|'[^']*')/g;
/** Quoted text that can be a credential. A field's name in brackets, or a prefix such as "Bearer ", cannot. */
const QUOTED_CREDENTIAL = /^["'].{5,}[^\s:]["']$(?<!^.[\w.-]+=.)/;
/** Where a credential stands inside a text: what comes before it, its name if it has one, and the credential. */
const CREDENTIAL_PLACES = [
  /(:\/\/[^/:@\s]*:)()([^/@\s]+)(?=@)/g,
  /(\bBearer +)()([\w.~+/=-]{8,})/g,
  /((?<![\w-])([\w-]{1,40})(?:=["']?|["']: ?["']))([^\s&;#"']+)/g,
  /((?:^|["'])([\w-]{1,40}): +(?:Bearer +|Basic +|token +)?)([^\s"']+)(?=$|["'])/gi,
  // In a usage line, such as `--key <field>`, the value is only a type.
  /((?<![\w-])--([\w-]{1,40}) +["']?)(?!<[\w|-]+>)([^\s"'-][^\s"']*)/g,
];
/** The values of these keywords describe an input, so a word such as "password" in them is no credential. */
const SCHEMA_KEYWORDS = new Set(["enum", "required", "type", "format", "flag"]);
const REQUEST_PARTS = new Set(["query", "headers", "env"]);

/** A value with `${{ secrets.NAME }}` in the place of each credential that was written out in it. */
export function scrubCredentials<T>(value: T, namespace: string, secrets: Secrets): T {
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
    let clean = secrets.redact(text, { urls: false });
    if (clean !== text) clean = replacePlainMarks(clean, (known) => asTemplate(secret(known)));
    if (isCredential(name, clean) && !hasExpression(clean)) return (AUTH_SCHEME.exec(clean)?.[0] ?? "") + named(name);
    if (namesCredential(name)) {
      const toReference = (quoted: string) => (QUOTED_CREDENTIAL.test(quoted) ? secretFor(name) : quoted);
      clean = clean.replace(new RegExp(EXPRESSIONS, "gs"), (expression) => expression.replace(QUOTED, toReference));
    }
    clean = inLiterals(clean, (literal) => literal.replace(WELL_KNOWN_TOKEN, () => named("token")));
    // A token inside an expression cannot be turned into a reference, so it is only hidden.
    clean = clean.replace(WELL_KNOWN_TOKEN, UNNAMED_MARK);
    for (const place of CREDENTIAL_PLACES) {
      clean = inLiterals(clean, (literal) =>
        literal.replace(place, (whole, before: string, label: string, found: string) => {
          const isHarmless = label !== "" && (!isCredential(label, found) || AUTH_SCHEME.test(`${found} `));
          return isHarmless ? whole : before + named(label || "token");
        }),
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
      if (SCHEMA_KEYWORDS.has(key) && !isFields(field)) return secrets.mask(field);
      // A bare `key` is far more often a field to sort or group by, unless it is sent with a request.
      if (key === "key" && !REQUEST_PARTS.has(name)) return scrub(field, "");
      // An input's default, and a flag's value, go by the name of that input or flag.
      if (/^(default|const|example)$/.test(key)) return scrub(field, name);
      return scrub(field, key === "value" ? flagOf(part.flag, field) : key);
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
