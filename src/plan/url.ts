// Builds a request's address from its manifest. The dry run and the real call both use it, so they agree.

import { BehestError } from "../core/errors.ts";
import { isFields, own, toJson, toText, type Value } from "../core/value.ts";
import { asTemplate, parseTemplate } from "../expression/template.ts";
import type { Http, Style } from "./capability.ts";
import { type Filler, openInputs } from "./fill-templates.ts";
import { withPageSizeNamed } from "./paging.ts";

export interface BuiltUrl {
  url: string;
  /** The inputs that chose its host. If there are none, the manifest fixes the host. */
  hostInputs: string[];
}

/** Matches a URL that has not got past its host yet. */
const BEFORE_PATH = /^[^/?#]*(\/\/[^/?#]*)?$/;

// Half a surrogate pair would make encodeURIComponent throw.
const encode = (value: Value): string => encodeURIComponent(toText(value).replace(/\p{Cs}/gu, "\uFFFD"));

const refuse = (message: string, suggestion: string) => new BehestError("validation_error", message, { suggestion });

/** Encodes each value for the place that it lands in, so that none can reach another host or endpoint. */
export function buildUrl(http: Http, filler: Filler): BuiltUrl {
  const { capability, fill, preview } = filler;
  const hostInputs: string[] = [];
  const inPath: { at: number; source: string }[] = [];
  let url = "";
  for (const part of parseTemplate(http.url)) {
    if (typeof part === "string") {
      url += part;
      continue;
    }
    const source = part.source.trim();
    const template = asTemplate(source);
    const value = fill(template);
    const text = toText(value);
    if (BEFORE_PATH.test(url)) {
      const startsPath = /[^/:]$/.test(url) && text.startsWith("/");
      if (!startsPath) hostInputs.push(...openInputs(template, capability));
      if (url && !startsPath && !/^[\w.:[\]-]*$/.test(preview ? text.replace(/‹.*›/s, "") : text)) {
        throw refuse(`${toJson(text)} cannot be part of the host that ${capability.id} calls.`, "Give only a name.");
      }
      // In `${{ inputs.base }}/items`, a base that ends in a slash would double it.
      const isBaseBeforeSlash = !url && /^[^/]*\}\}\//.test(http.url);
      url += isBaseBeforeSlash ? text.replace(/\/$/, "") : text;
    } else if (/[?#]/.test(url)) {
      url += inStyle(value);
    } else {
      const pieces = http.slashes ? text.split("/").map(encode) : [inStyle(value, own(http.styles, source))];
      for (const [index, piece] of pieces.entries()) {
        if (index > 0) url += "/";
        inPath.push({ at: url.length, source });
        url += piece;
      }
    }
  }
  for (const { at, source } of inPath) {
    const [, segment = "", next] = /^([^/?#]*)(.?)/.exec(url.slice(url.lastIndexOf("/", at - 1) + 1)) ?? [];
    const mayBeEmpty = http.slashes && next !== "/";
    if (segment === "." || segment === ".." || (segment === "" && !mayBeEmpty)) {
      throw refuse(
        `${capability.id} cannot take ${toJson(segment)} for \`${source}\`: the URL would name another endpoint.`,
        "Give a value that is not empty, `.` or `..`.",
      );
    }
  }
  const query = fill(http.query ?? null);
  return { url: withQuery(url, encodeFields(preview ? withPageSizeNamed(query) : query, http.styles)), hostInputs };
}

/** A value in a path, by OpenAPI's styles: `a,b`, `.a.b` or `;id=a;id=b`. */
function inStyle(value: Value, { style, explode, name = "" }: Style = {}): string {
  if (style === "json") return encode(toJson(value));
  const items = isFields(value)
    ? Object.entries(value).map((pair) => pair.map(encode).join(explode ? "=" : ","))
    : [value].flat().map(encode);
  if (style === "label") return `.${items.join(explode ? "." : ",")}`;
  if (style !== "matrix") return items.join(",");
  const start = explode && isFields(value) ? ";" : `;${encode(name)}=`;
  return start + items.join(explode ? start : ",");
}

function withQuery(url: string, query: string): string {
  const [base = ""] = url.split("#", 1);
  return query ? `${base}${base.includes("?") ? "&" : "?"}${query}` : url;
}

const DELIMITERS: Record<string, string> = { spaceDelimited: "%20", pipeDelimited: "|", tabDelimited: "%09" };

/** A query or a form. Null is left out; `0`, `false` and empty text are not. */
export function encodeFields(fields: Value, styles: Http["styles"] = {}): string {
  if (!isFields(fields)) return toText(fields);
  return Object.entries(fields)
    .flatMap(([field, value]) => {
      const { style = "form", explode = style === "form" } = own(styles, field) ?? {};
      const name = encode(field);
      if (value === null) return [];
      if (style === "json") return `${name}=${encode(toJson(value))}`;
      if (typeof value !== "object" || style === "deepObject") return deepPairs(name, value);
      if (explode && isFields(value)) return Object.entries(value).flatMap(([key, v]) => deepPairs(encode(key), v));
      const items = isFields(value) ? Object.entries(value).flat(1) : value;
      if (explode) return items.flatMap((item) => (item === null ? [] : `${name}=${encode(item)}`));
      return items.length > 0 ? `${name}=${items.map(encode).join(own(DELIMITERS, style) ?? ",")}` : [];
    })
    .join("&");
}

function deepPairs(name: string, value: Value): string[] {
  if (value === null) return [];
  if (typeof value !== "object") return [`${name}=${encode(value)}`];
  return Object.entries(value).flatMap(([key, inner]) => deepPairs(`${name}[${encode(key)}]`, inner));
}

export const methodOf = (http: Http, { fill }: Filler): string => toText(fill(http.method ?? "GET")).toUpperCase();

/** The host of a URL, or of an address such as `git@example.com:team/app`. */
export function hostOf(address: string): string | undefined {
  const named = URL.canParse(address) ? new URL(address).host : "";
  return (named || /^(?:[^@/]*@)?([\w-][\w.-]*(?::\d+(?=\/|$))?)(?![^:/?#])/.exec(address)?.[1])?.toLowerCase();
}
