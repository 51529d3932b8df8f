import { own } from "../../core/value.ts";
import { fail, quote } from "../error.ts";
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

const toText = define(["any"], TEXT, ({ budget }, value) => budget.text(value));

export const texts: Table = {
  toLowerCase: textFunction((text) => text.toLowerCase()),
  toUpperCase: textFunction((text) => text.toUpperCase()),
  trim: textFunction((text) => text.trim()),
  trimStart: textFunction((text) => text.trimStart()),
  trimEnd: textFunction((text) => text.trimEnd()),
  includes: searchFunction("includes"),
  startsWith: searchFunction("startsWith"),
  endsWith: searchFunction("endsWith"),
  indexOf: searchFunction("indexOf"),
  lastIndexOf: searchFunction("lastIndexOf"),
  slice: define(["text", "number?", "number?"], TEXT, (_, text, start, end) => text.slice(start, end)),
  substring: define(["text", "number", "number?"], TEXT, (_, text, start, end) => text.substring(start, end)),
  at: define(["text", "number"], orNull(TEXT), (_, text, index) => text.at(index)),
  charAt: define(["text", "number"], TEXT, (_, text, index) => text.charAt(index)),
  concat: define(["text", "any..."], TEXT, ({ budget }, text, others) => budget.join([text, ...others])),
  padStart: padFunction("padStart"),
  padEnd: padFunction("padEnd"),
  repeat: define(["text", "number"], TEXT, ({ budget }, text, count) => {
    if (count < 0) fail("`repeat` needs a count of 0 or more");
    budget.characters(text.length * count);
    return text.repeat(count);
  }),
  // One fixed locale, so that every machine sorts alike.
  localeCompare: define(["text", "text"], INTEGER, (_, text, other) => text.localeCompare(other, "en")),
  toString: toText,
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

export const encodings: Table = {
  stripHtml: codecFunction("stripHtml", stripHtml),
  String: toText,
  encodeURIComponent: codecFunction("encodeURIComponent", encodeURIComponent),
  decodeURIComponent: codecFunction("decodeURIComponent", decodeURIComponent),
  encodeURI: codecFunction("encodeURI", encodeURI),
  // Unlike the browser's, these two take any text, as UTF-8.
  btoa: codecFunction("btoa", (text) => Buffer.from(text).toString("base64")),
  atob: codecFunction("atob", (text) => Buffer.from(atob(text), "latin1").toString()),
};
