import { own } from "../../core/value.ts";
import { fail, quote } from "../error.ts";
import { isNumeric } from "../operators.ts";
import { BOOLEAN, INTEGER, orNull, TEXT } from "../variants.ts";
import { define, type FunctionEntry, type Table } from "./entry.ts";

const textFunction = (change: (text: string) => string): FunctionEntry =>
  define(["text"], TEXT, (_, text) => change(text));

const padFunction = (side: "padStart" | "padEnd"): FunctionEntry =>
  define(["text", "number", "text?"], TEXT, ({ budget }, text, length, filler) => {
    budget.characters(length);
    return text[side](length, filler);
  });

/** A number may be looked for in text, as JavaScript allows. */
const searchFunction = (method: "includes" | "startsWith" | "endsWith" | "indexOf" | "lastIndexOf"): FunctionEntry =>
  define(["text", "any", "number?"], method.endsWith("Of") ? INTEGER : BOOLEAN, ({ budget }, text, part, from) => {
    if (typeof part === "object") fail(`\`${method}\` needs text to look for`, "If it may be null, use `??`.");
    // The native search from the end compares the part at every place.
    if (method === "lastIndexOf") budget.spend((text.length * String(part).length) / 64);
    return text[method](String(part), from);
  });

const COLLATOR_COST = 100;

const toText = define(["any"], TEXT, ({ budget }, value) => budget.text(value));

export const texts: Table = {
  toLowerCase: textFunction((text) => text.toLowerCase()),
  toUpperCase: textFunction((text) => text.toUpperCase()),
  trim: textFunction((text) => text.trim()),
  trimStart: textFunction((text) => text.trimStart()),
  trimEnd: textFunction((text) => text.trimEnd()),
  toLocaleLowerCase: textFunction((text) => text.toLowerCase()),
  toLocaleUpperCase: textFunction((text) => text.toUpperCase()),
  normalize: define(["text", "text?"], TEXT, ({ budget }, text, form = "NFC") => {
    if (!/^NFK?[CD]$/.test(form)) fail("`normalize` takes NFC, NFD, NFKC or NFKD");
    // One character can become eighteen.
    budget.spend(3 * text.length);
    return text.normalize(form);
  }),
  includes: searchFunction("includes"),
  startsWith: searchFunction("startsWith"),
  endsWith: searchFunction("endsWith"),
  indexOf: searchFunction("indexOf"),
  lastIndexOf: searchFunction("lastIndexOf"),
  slice: define(["text", "number?", "number?"], TEXT, (_, text, start, end) => text.slice(start, end)),
  substring: define(["text", "number", "number?"], TEXT, (_, text, start, end) => text.substring(start, end)),
  at: define(["text", "number"], orNull(TEXT), (_, text, index) => text.at(index)),
  substr: define(["text", "number", "number?"], TEXT, (_, text, start, length) => text.substr(start, length)),
  charAt: define(["text", "number"], TEXT, (_, text, index) => text.charAt(index)),
  charCodeAt: define(["text", "number?"], INTEGER, (_, text, index = 0) => {
    const code = text.charCodeAt(index);
    return Number.isNaN(code) ? fail(`the text has no character at ${index}`, "Check its `length` first.") : code;
  }),
  codePointAt: define(["text", "number?"], orNull(INTEGER), (_, text, index = 0) => text.codePointAt(index)),
  concat: define(["text", "any..."], TEXT, ({ budget }, text, others) => budget.join([text, ...others])),
  padStart: padFunction("padStart"),
  padEnd: padFunction("padEnd"),
  repeat: define(["text", "number"], TEXT, ({ budget }, text, count) => {
    if (count < 0) fail("`repeat` needs a count of 0 or more");
    budget.characters(text.length * count);
    return text.repeat(count);
  }),
  localeCompare: define(["text", "text", "text?", "object?"], INTEGER, ({ budget }, text, other, locale, options) => {
    if (locale || options) budget.spend(COLLATOR_COST);
    try {
      // By default one fixed locale, so that every machine sorts alike.
      return text.localeCompare(other, locale ?? "en", options);
    } catch {
      return fail("`localeCompare` does not know that locale or option", "Try `undefined, { numeric: true }`.");
    }
  }),
  toString: define(["any", "number?"], TEXT, ({ budget }, value, radix) => {
    if (radix === undefined) return budget.text(value);
    const isValid = isNumeric(value) && radix >= 2 && radix <= 36;
    return isValid ? value.toString(radix) : fail("`toString` takes a base from 2 to 36, and only for a number");
  }),
};

const codecFunction = (name: string, code: (text: string) => string): FunctionEntry =>
  define(["any"], TEXT, ({ budget }, value) => {
    const text = budget.text(value);
    budget.spend(text.length);
    try {
      return code(text);
    } catch {
      return fail(`\`${name}\` cannot read ${quote(text)}`);
    }
  });

const ENTITIES: Record<string, string> = {
  ...{ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " ", hellip: "…", mdash: "—", ndash: "–" },
  ...{ lsquo: "‘", rsquo: "’", ldquo: "“", rdquo: "”", copy: "©", reg: "®", trade: "™", middot: "·" },
};

function stripHtml(html: string): string {
  const text = html
    .replace(/<\/?(?:a|b|i|u|em|strong|span|code|mark)\b[^<>]*>/gi, "")
    .replace(/<[a-z/!][^<>]*>/gi, " ");
  const decoded = text.replace(/&(#?)(\w{1,8});/g, (written, numbered: string, name: string) => {
    const code = Number(`0${name}`);
    return numbered && code <= 0x10ffff ? String.fromCodePoint(code) : (own(ENTITIES, name) ?? written);
  });
  return decoded.replace(/\s+/g, " ").trim();
}

const characterOf = (code: number): string =>
  Number.isInteger(code) && code >= 0 && code <= 0x10ffff
    ? String.fromCodePoint(code)
    : fail(`${code} is no character`);

export const encodings: Table = {
  stripHtml: codecFunction("stripHtml", stripHtml),
  String: toText,
  "String.fromCharCode": define(["number..."], TEXT, (_, codes) =>
    codes.map((code) => String.fromCharCode(code)).join(""),
  ),
  "String.fromCodePoint": define(["number..."], TEXT, (_, codes) => codes.map(characterOf).join("")),
  encodeURIComponent: codecFunction("encodeURIComponent", encodeURIComponent),
  decodeURIComponent: codecFunction("decodeURIComponent", decodeURIComponent),
  decodeURI: codecFunction("decodeURI", decodeURI),
  encodeURI: codecFunction("encodeURI", encodeURI),
  // Unlike the browser's, these two take any text, as UTF-8.
  btoa: codecFunction("btoa", (text) => Buffer.from(text).toString("base64")),
  atob: codecFunction("atob", (text) => Buffer.from(atob(text), "latin1").toString()),
};
