import { type Fields, mapValues, own, type Value } from "../../core/value.ts";
import { fieldsOf, isTrue, listOf, type OpenApiOperation, type Spec, textOf } from "./spec.ts";

const STYLES: Record<string, string> = { ssv: "spaceDelimited", tsv: "tabDelimited", pipes: "pipeDelimited" };
const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";

const styleOf = ({ type, collectionFormat }: Fields): Fields =>
  type === "array"
    ? { style: own(STYLES, textOf(collectionFormat)) ?? "form", explode: collectionFormat === "multi" }
    : {};

/** In Swagger 2 a parameter is its own schema. */
const schemaOf = ({ required, ...schema }: Fields): Value => schema.schema ?? schema;

/** A Swagger 2 operation in OpenAPI 3's terms. Each is converted by itself, so that a bad one fails alone. */
export function fromSwagger(spec: Spec, operation: Fields, all: Fields[], answers: Fields[]): OpenApiOperation {
  const inherited = (key: string, usual: string): string[] => {
    const values = listOf(operation[key] ?? spec.root[key]).map(String);
    return values.length > 0 ? values : [usual];
  };
  const content = (types: string[], schema: Value) => Object.fromEntries(types.map((type) => [type, { schema }]));
  const consumes = inherited("consumes", "application/json");

  const body = all.find((parameter) => parameter.in === "body");
  const form = Object.fromEntries(
    all.filter((field) => field.in === "formData").map((field) => [field.name, field]),
  ) as Record<string, Fields>;
  let requestBody: Fields = body ? { ...body, content: content(consumes, body.schema ?? {}) } : {};
  if (Object.keys(form).length > 0) {
    const hasFile = Object.values(form).some(({ type }) => type === "file");
    const type = hasFile || (consumes.includes(MULTIPART) && !consumes.includes(FORM)) ? MULTIPART : FORM;
    const required = Object.keys(form).filter((name) => isTrue(form[name]?.required));
    const schema = { type: "object", properties: mapValues(form, schemaOf), required };
    requestBody = { content: { [type]: { schema, encoding: mapValues(form, styleOf) } } };
  }

  const { host, basePath } = spec.root;
  const schemes = inherited("schemes", spec.url.protocol === "http:" ? "http" : "https");
  return {
    requestBody,
    parameters: all
      .filter((parameter) => parameter.in !== "body" && parameter.in !== "formData")
      .map((parameter) => ({
        ...parameter,
        schema: schemaOf(parameter),
        ...(parameter.in === "query" && styleOf(parameter)),
      })),
    responses: answers.map((answer) =>
      answer.schema
        ? { ...answer, content: content(inherited("produces", "application/json"), answer.schema) }
        : answer,
    ),
    servers: schemes.map((scheme) => ({ url: `${host ? `${scheme}://${host}` : ""}${textOf(basePath)}` || "/" })),
  };
}

/** Swagger 2's `securityDefinitions` as OpenAPI 3's `securitySchemes`. */
export const schemesFromSwagger = (definitions: Value | undefined): Fields =>
  mapValues(fieldsOf(definitions), (written) => {
    const scheme = fieldsOf(written);
    if (scheme.type === "basic") return { type: "http", scheme: "basic" };
    return scheme.flow === "application" ? { ...scheme, flows: { clientCredentials: scheme } } : scheme;
  });
