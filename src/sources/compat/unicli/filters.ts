// A "source" here is the text of one of behest's expressions.

/** The source that gives a value as JavaScript's `String` would, but with null as nothing and an object as JSON. */
export const asText = (source: string): string => `[${source}].flat().join()`;

const asNumber = (source: string): string => `(attempt(() => Number(${source})) ?? 0)`;
/** Lets `body` read a value as `it`, so that the value is computed only once. */
const withIt = (source: string, body: string): string => `[${source}].map(it => ${body})[0]`;
const pathOf = (source: string): string => String.raw`${asText(source)}.replace(/^\w+:\/\/[^/]*|[?#].*$/g, "")`;

/** Uni-CLI's `| filter(a, b)` stages, each as the source that does the same. */
export const FILTERS: Record<string, (source: string, ...args: string[]) => string> = {
  default_: (x, fallback) => `([(${x}) ?? ""].find(it => it !== "") ?? (${fallback}))`,
  str: asText,
  json: (x) => `JSON.stringify(${x})`,
  urlencode: (x) => `encodeURIComponent(${asText(x)})`,
  lowercase: (x) => `${asText(x)}.toLowerCase()`,
  uppercase: (x) => `${asText(x)}.toUpperCase()`,
  trim: (x) => `${asText(x)}.trim()`,
  slice: (x, ...range) => `${asText(x)}.slice(${range})`,
  split: (x, separator = '","') => `${asText(x)}.split(${separator})`,
  replace: (x, pattern, text = '""') => `${asText(x)}.replace(new RegExp(${pattern}, "g"), ${text})`,
  truncate: (x, most = "100") => withIt(asText(x), `it.length > ${most} ? it.slice(0, ${most}) + "..." : it`),
  strip_html: (x) => `stripHtml(${asText(x)})`,
  slugify: (x) => `${asText(x)}.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "")`,
  sanitize: (x) =>
    String.raw`(${asText(x)}.replace(/[<>:"\/\\|?*\x00-\x1f]/g, "_").replace(/^\.+/, "").trim() || "download")`,
  basename: (x) => `basename(${pathOf(x)})`,
  ext: (x) => `extname(${pathOf(x)}).slice(1)`,
  join: (x, separator = '", "') => `[${x}].flat().join(${separator})`,
  first: (x) => `[${x}].flat().at(0)`,
  last: (x) => `[${x}].flat().at(-1)`,
  length: (x) => withIt(x, "Array.isArray(it) ? [it].flat().length : String(it).length"),
  keys: (x) => `attempt(() => Object.keys(${x}), [])`,
  reverse: (x) => withIt(x, 'Array.isArray(it) ? [it].flat().reverse() : [...String(it)].reverse().join("")'),
  unique: (x) => `[${x}].flat().unique()`,
  abs: (x) => `Math.abs(${asNumber(x)})`,
  round: (x) => `Math.round(${asNumber(x)})`,
  ceil: (x) => `Math.ceil(${asNumber(x)})`,
  floor: (x) => `Math.floor(${asNumber(x)})`,
  int: (x) => `attempt(() => parseInt(${x}), 0)`,
  float: (x) => `attempt(() => parseFloat(${x}), 0)`,
  // A number below 10^12 counts seconds.
  date_iso: (x) => withIt(x, "isNaN(it) ? date(String(it)) : date(Number(it) < 1e12 ? Number(it) * 1000 : Number(it))"),
};
