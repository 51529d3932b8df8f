import { type Fields, mapValues, toJson, type Value } from "../../core/value.ts";
import { asTemplate, escapeTemplate } from "../../expression/template.ts";
import type { Http } from "../../plan/capability.ts";
import { type OpenApiArgument, type OpenApiBody, read } from "./arguments.ts";
import type { Credentials } from "./security.ts";

const isOfType = ({ input }: OpenApiArgument, type: string): boolean => [input.type].flat().includes(type as never);

const isEmpty = (value: unknown): boolean => value === undefined || toJson(value) === "{}";

/** Where each argument goes. All text from the document is escaped, so that it cannot read a secret. */
export function requestOf(
  server: string,
  path: string,
  all: OpenApiArgument[],
  body: OpenApiBody | undefined,
  credentials: Credentials,
): Http {
  const sources = (place: "query" | "header" | "cookie"): Record<string, string> => {
    const given = Object.fromEntries(
      all.filter((argument) => argument.place === place).map((argument) => [argument.field, sourceOf(argument)]),
    );
    const signing = mapValues(credentials[place], (secret, field) =>
      Object.hasOwn(given, field) ? `${given[field]} ?? ${secret}` : secret,
    );
    return { ...given, ...signing };
  };
  const headers: Fields = mapValues(sources("header"), asTemplate);
  const cookies = Object.entries(sources("cookie")).map(
    ([field, source]) =>
      `(${source}) != null ? ${toJson(`${field}=`)} + encodeURIComponent("" + (${source})).replaceAll("%3D", "=").replaceAll("%2C", ",") : null`,
  );
  if (cookies.length > 0)
    headers.Cookie = asTemplate(`[${cookies.join(", ")}].filter(pair => pair).join("; ") || null`);
  if (
    body &&
    (body.encoding === "text" || (body.encoding === "json" && body.type !== "application/json")) &&
    !body.type.includes("*")
  ) {
    headers["Content-Type"] = escapeTemplate(body.type);
  }
  const parts = {
    query: mapValues(sources("query"), asTemplate),
    styles: stylesOf(all),
    auth: credentials.auth,
  };
  return {
    url: escapeTemplate(server) + pathOf(path, all),
    headers,
    ...Object.fromEntries(Object.entries(parts).filter(([, part]) => !isEmpty(part))),
    ...(body && { body: bodyOf(all), encoding: body.encoding }),
  };
}

/** A header or a cookie holds an object as `key,value,…`, or exploded as `key=value,…`. */
function sourceOf(argument: OpenApiArgument): string {
  const value = read(argument);
  if (argument.place === "query") return value;
  if (argument.style === "json") return `(${value} != null ? JSON.stringify(${value}) : null)`;
  if (isOfType(argument, "array")) return `${value}?.join(",")`;
  const between = toJson(argument.explode ? "=" : ",");
  return isOfType(argument, "object")
    ? `(${value} ? Object.entries(${value}).map(pair => pair.join(${between})).join(",") : null)`
    : value;
}

function pathOf(path: string, all: OpenApiArgument[]): string {
  // Some documents tell operations on one path apart by a fragment.
  const pieces = path.replace(/#.*/, "").split(/\{([^{}]+)\}/);
  const written = pieces.map((piece, index) => {
    const argument = index % 2 === 1 && all.find(({ place, field }) => place === "path" && field === piece);
    return argument ? asTemplate(read(argument)) : escapeTemplate(piece);
  });
  return written.join("").replace(/^\/?/, "/");
}

function stylesOf(all: OpenApiArgument[]): Http["styles"] {
  const entries = all.flatMap((argument) => {
    const { place, field, style, explode } = argument;
    if (place === "query" || place === "body")
      return (style ?? explode) === undefined ? [] : [[field, { style, explode }]];
    const isPlain = (style ?? "simple") === "simple" && !explode;
    return place === "path" && !isPlain ? [[read(argument), { style, explode, name: field }]] : [];
  });
  return Object.fromEntries(entries);
}

function bodyOf(all: OpenApiArgument[]): Value {
  const whole = all.find(({ place }) => place === "whole");
  if (whole) return asTemplate(read(whole));
  const fields = all
    .filter(({ place }) => place === "body")
    .map((argument) => {
      const { field, input } = argument;
      const named = all.find((other) => other.place === "filename" && other.field === field);
      const content = asTemplate(read(argument));
      if (named) return [field, { filename: asTemplate(`${read(named)} ?? ${toJson(field)}`), content }];
      if (input.items?.format !== "binary") return [field, content];
      return [field, asTemplate(`${read(argument)}?.map(content => ({ filename: ${toJson(field)}, content }))`)];
    });
  return Object.fromEntries(fields);
}
