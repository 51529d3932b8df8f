import { type Fields, isFields, type Value } from "../../core/value.ts";
import { fieldsOf, isTrue, listOf, type OpenApiOperation, type Spec, textOf } from "./spec.ts";
import { fromSwagger } from "./swagger.ts";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

/** Where an operation is in the document. */
export interface OpenApiEndpoint {
  method: string;
  path: string;
  item: Fields;
  written: Value;
}

export const endpointsOf = (path: string, item: Fields): OpenApiEndpoint[] =>
  Object.entries(item).flatMap(([key, written]) =>
    METHODS.includes(key.toLowerCase()) ? { method: key.toUpperCase(), path, item, written } : [],
  );

export function readOperation(spec: Spec, { item, written }: OpenApiEndpoint): OpenApiOperation {
  const operation = spec.resolve(written);
  // The operation's own parameter replaces the path's of the same name and location.
  const all = [...listOf(item.parameters), ...listOf(operation.parameters)].map((entry) => spec.resolve(entry));
  const parameters = [...new Map(all.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter])).values()];
  const responses = Object.entries(fieldsOf(operation.responses))
    .filter(([status]) => status.startsWith("2"))
    .map(([, response]) => resolveOrEmpty(spec, response));
  if (spec.isSwagger) return fromSwagger(spec, operation, parameters, responses);
  const servers = [operation, item, spec.root].map(({ servers }) => listOf(servers)).find((list) => list.length > 0);
  return { parameters, responses, requestBody: spec.resolve(operation.requestBody), servers: servers ?? [] };
}

/** A response whose `$ref` is broken counts as untyped JSON, because the call can be made without knowing its shape. */
export function resolveOrEmpty(spec: Spec, response: Value | undefined): Fields {
  try {
    return spec.resolve(response);
  } catch {
    return { content: { "application/json": {} } };
  }
}

export const isJson = (type: string): boolean => /[/+]json\b/i.test(type) || type === "*/*";

/** The first server, preferring HTTPS, with its variables at their defaults. It may be relative. */
export function serverOf({ servers }: OpenApiOperation): string {
  const urls = servers
    .filter(isFields)
    .map(({ url, variables }) =>
      textOf(url).replace(/\{([^{}]*)\}/g, (whole, name) =>
        String(fieldsOf(fieldsOf(variables)[name]).default ?? whole),
      ),
    );
  const [first = "/"] = urls;
  const secure = first.replace(/^http:/, "https:");
  return urls.includes(secure) ? secure : first;
}

export const isRequiredParameter = (parameter: Fields): boolean =>
  parameter.in === "path" || isTrue(parameter.required);
