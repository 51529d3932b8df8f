import { type Fields, mapValues, own, toJson, type Value } from "../../core/value.ts";
import { asTemplate, escapeTemplate } from "../../expression/template.ts";
import type { Http } from "../../plan/capability.ts";
import { expressionOf, JSON_PATCH, type OpenApiArgument, type OpenApiBody } from "./arguments.ts";
import type { Credentials } from "./security.ts";

const isOfType = ({ input }: OpenApiArgument, type: string): boolean => [input.type].flat().includes(type as never);

const isEmpty = (value: unknown): boolean => value === undefined || toJson(value) === "{}";

/** The driver sets the type of a form and of plain JSON by itself, and a wildcard is no type to send. */
function needsContentType({ encoding, type, takesJsonPatch }: OpenApiBody): boolean {
  const isOtherJson = encoding === "json" && (type !== "application/json" || takesJsonPatch === true);
  return (encoding === "text" || isOtherJson) && !type.includes("*");
}

function contentTypeOf({ type, takesJsonPatch }: OpenApiBody, args: OpenApiArgument[]): string {
  const whole = args.find(({ place }) => place === "whole");
  if (!takesJsonPatch || !whole) return escapeTemplate(type);
  return asTemplate(`JSON.stringify(${expressionOf(whole)}).startsWith("[") ? ${toJson(JSON_PATCH)} : ${toJson(type)}`);
}

/** Where each argument goes. All text from the document is escaped, so that it cannot read a secret. */
export function requestOf(
  server: string,
  path: string,
  args: OpenApiArgument[],
  body: OpenApiBody | undefined,
  credentials: Credentials,
): Http {
  const sources = (place: "query" | "header" | "cookie"): Record<string, string> => {
    const given = Object.fromEntries(
      args.filter((argument) => argument.place === place).map((argument) => [argument.field, sourceOf(argument)]),
    );
    const signing = mapValues(credentials[place], (secret, field) =>
      Object.hasOwn(given, field) ? `${given[field]} ?? ${secret}` : secret,
    );
    return { ...given, ...signing };
  };
  const headers: Fields = mapValues(sources("header"), asTemplate);
  const cookies = Object.entries(sources("cookie")).map(([field, source]) => {
    const encoded = `encodeURIComponent("" + (${source})).replaceAll("%3D", "=").replaceAll("%2C", ",")`;
    return `(${source}) != null ? ${toJson(`${field}=`)} + ${encoded} : null`;
  });
  if (cookies.length > 0)
    headers.Cookie = asTemplate(`[${cookies.join(", ")}].filter(pair => pair).join("; ") || null`);
  if (body && needsContentType(body)) headers["Content-Type"] = contentTypeOf(body, args);
  const parts = {
    query: mapValues(sources("query"), asTemplate),
    styles: stylesOf(args),
    auth: credentials.auth,
  };
  return {
    url: escapeTemplate(server) + pathOf(path, args),
    headers,
    ...Object.fromEntries(Object.entries(parts).filter(([, part]) => !isEmpty(part))),
    ...(body && { body: bodyOf(args, credentials), encoding: body.encoding }),
  };
}

/** A header or a cookie holds an object as `key,value,…`, or exploded as `key=value,…`. */
function sourceOf(argument: OpenApiArgument): string {
  const value = expressionOf(argument);
  if (argument.place === "query") return value;
  if (argument.style === "json") return `(${value} != null ? JSON.stringify(${value}) : null)`;
  if (isOfType(argument, "array")) return `${value}?.join(",")`;
  const between = toJson(argument.explode ? "=" : ",");
  return isOfType(argument, "object")
    ? `(${value} ? Object.entries(${value}).map(pair => pair.join(${between})).join(",") : null)`
    : value;
}

function pathOf(path: string, args: OpenApiArgument[]): string {
  // Some documents tell operations on one path apart by a fragment.
  const pieces = path.replace(/#.*/, "").split(/\{([^{}]+)\}/);
  const written = pieces.map((piece, index) => {
    const argument = index % 2 === 1 && args.find(({ place, field }) => place === "path" && field === piece);
    return argument ? asTemplate(expressionOf(argument)) : escapeTemplate(piece);
  });
  return written.join("").replace(/^\/?/, "/");
}

function stylesOf(args: OpenApiArgument[]): Http["styles"] {
  const entries = args.flatMap((argument) => {
    const { place, field, style, explode } = argument;
    if (place === "query" || place === "body")
      return (style ?? explode) === undefined ? [] : [[field, { style, explode }]];
    const isPlain = (style ?? "simple") === "simple" && !explode;
    return place === "path" && !isPlain ? [[expressionOf(argument), { style, explode, name: field }]] : [];
  });
  return Object.fromEntries(entries);
}

function bodyOf(args: OpenApiArgument[], credentials: Credentials): Value {
  const whole = args.find(({ place }) => place === "whole");
  if (whole) return asTemplate(expressionOf(whole));
  const fields = args.filter(({ place }) => place === "body");
  return Object.fromEntries(fields.map((argument) => [argument.field, fieldOf(argument, args, credentials)]));
}

/** One field of a body. In a multipart body it may be a file, a list of files, or a part with a type of its own. */
function fieldOf(argument: OpenApiArgument, args: OpenApiArgument[], credentials: Credentials): Value {
  const { field, input, partType } = argument;
  const value = expressionOf(argument);
  const secret = own(credentials.body, field);
  if (secret) return asTemplate(`${value} ?? ${secret}`);
  if (input.items?.format === "binary") {
    const type = partType ? `, type: ${toJson(partType)}` : "";
    return asTemplate(`${value}?.map(content => ({ filename: ${toJson(field)}, content${type} }))`);
  }
  const named = args.find((other) => other.place === "filename" && other.field === field);
  if (!named && !partType) return asTemplate(value);
  const filename = named ? asTemplate(`${expressionOf(named)} ?? ${toJson(field)}`) : false;
  return { filename, content: asTemplate(value), ...(partType && { type: escapeTemplate(partType) }) };
}
