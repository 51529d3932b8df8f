import type { Schema } from "../../core/schema.ts";
import { type Fields, mapValues, toJson } from "../../core/value.ts";
import { checkValue } from "../../plan/arguments.ts";
import type { Http } from "../../plan/capability.ts";
import type { Input } from "../../plan/inputs.ts";
import { inputSource, toName } from "../source.ts";
import { isJson, isRequiredParameter } from "./operations.ts";
import type { Schemas } from "./schemas.ts";
import { brief, fieldsOf, isTrue, type OpenApiOperation, textOf, unsupported } from "./spec.ts";

const PLACES = ["path", "query", "header", "cookie"];
/** OpenAPI says to ignore parameters of these names. */
const OWN_HEADERS = ["accept", "content-type", "authorization"];

/** One input, and where its value goes. */
export interface OpenApiArgument {
  /** The input's name. */
  name: string;
  /** `body` for a field of the body, `whole` for all of it, and `filename` for the name of the file in `field`. */
  place: string;
  /** The server's name for it. */
  field: string;
  input: Input;
  style?: string;
  explode?: boolean;
  /** The content type of its part, in a multipart body. */
  partType?: string;
}

export interface OpenApiBody {
  type: string;
  encoding: NonNullable<Http["encoding"]>;
  /** The body may also be a list of operations, which goes as a JSON Patch. */
  takesJsonPatch?: boolean;
}

/** The source of the expression that reads an argument. */
export const expressionOf = ({ name }: OpenApiArgument): string => inputSource(name);

const asInput = (schema: Schema, required: boolean): Input => (required ? schema : { ...schema, optional: true });

const styleOf = ({ style, explode }: Fields) => ({
  ...(style !== undefined && { style: textOf(style) }),
  ...(explode !== undefined && { explode: isTrue(explode) }),
});

export function argumentsOf(
  operation: OpenApiOperation,
  path: string,
  schemas: Schemas,
): { args: OpenApiArgument[]; body?: OpenApiBody } {
  const named = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name as string);
  const declared = operation.parameters.filter((parameter) =>
    parameter.in === "path"
      ? named.includes(textOf(parameter.name))
      : !(parameter.in === "header" && OWN_HEADERS.includes(textOf(parameter.name).toLowerCase())),
  );
  const undeclared = [...new Set(named)].filter(
    (name) => !declared.some((known) => known.in === "path" && known.name === name),
  );
  const parameters = [...declared, ...undeclared.map((name) => ({ name, in: "path", schema: { type: "string" } }))];
  const { fields, body } = bodyOf(operation.requestBody, schemas);
  return { args: withNames([...parameters.map((parameter) => fromParameter(parameter, schemas)), ...fields]), body };
}

type Unnamed = Omit<OpenApiArgument, "name">;

function fromParameter(parameter: Fields, schemas: Schemas): Unnamed {
  const [place, field] = [textOf(parameter.in), textOf(parameter.name)];
  if (!field || !PLACES.includes(place))
    throw unsupported(`the parameter ${toJson(field)} has no name or no usable \`in\``);
  const [content] = Object.values(fieldsOf(parameter.content));
  const source = fieldsOf(parameter.schema ?? fieldsOf(content).schema);
  const converted = schemas.convert(parameter.description ? { ...source, description: parameter.description } : source);
  // A server applies no default to a parameter that it requires, such as an API version, so behest sends that default.
  const written = isRequiredParameter(parameter) && place !== "path" ? source.default : undefined;
  const usual = converted.type === "string" && typeof written === "number" ? String(written) : written;
  const fits = usual !== undefined && checkValue(field, converted, usual).length === 0;
  const schema = fits ? { ...converted, default: usual } : converted;
  return {
    place,
    field,
    input: asInput(schema, isRequiredParameter(parameter)),
    ...(content ? { style: "json" } : styleOf(parameter)),
  };
}

const ENCODINGS: [OpenApiBody["encoding"], (type: string) => boolean][] = [
  ["json", isJson],
  ["form", (type) => type.startsWith("application/x-www-form-urlencoded")],
  ["multipart", (type) => type.startsWith("multipart/form-data")],
  ["text", (type) => !type.startsWith("multipart/")],
];

export const JSON_PATCH = "application/json-patch+json";
/** From the best. Kubernetes merges a strategic patch's lists by name, where a plain merge would replace them whole. */
const PREFERRED_TYPES = ["application/json", "application/strategic-merge-patch+json", "application/merge-patch+json"];

function bodyOf(requestBody: Fields, schemas: Schemas): { fields: Unnamed[]; body?: OpenApiBody } {
  const content = fieldsOf(requestBody.content);
  const types = [
    ...new Set([...PREFERRED_TYPES.filter((type) => Object.hasOwn(content, type)), ...Object.keys(content)]),
  ];
  if (types.length === 0) return { fields: [] };
  const [body]: OpenApiBody[] = ENCODINGS.flatMap(([encoding, fits]) =>
    types.filter(fits).map((type) => ({ type, encoding })),
  );
  if (!body) throw unsupported(`a body of type ${types.join(" or ")} is not supported`);
  const media = fieldsOf(content[body.type]);
  const schema = schemas.convert(media.schema);
  if (schema.format === "binary" && body.encoding === "json") body.encoding = "text";

  const shape = body.encoding === "text" ? undefined : flatten(schema);
  if (!shape) {
    const description = brief(requestBody.description, 200) || schema.description || `The body, as ${body.type}`;
    const secret = schema.format === "password" && { format: "password" };
    const whole: Input = body.encoding === "text" ? { type: "string", stream: true, ...secret } : schema;
    body.takesJsonPatch = body.encoding === "json" && types.includes(JSON_PATCH) && whole.type === "object";
    const orList: Input = body.takesJsonPatch ? { type: ["object", "array"] } : {};
    const input = asInput({ ...whole, ...orList, description }, isTrue(requestBody.required));
    return { body, fields: [{ place: "whole", field: "body", input }] };
  }
  const fields = Object.entries(shape.properties).flatMap(([field, property]): Unnamed[] => {
    const required = requestBody.required !== false && shape.required.includes(field);
    // In a form, an object goes as JSON unless the document gives it a style.
    const encoding = fieldsOf(fieldsOf(media.encoding)[field]);
    const declared = styleOf(encoding);
    const isPlain = body.encoding === "form" && property.type === "object" && Object.keys(declared).length === 0;
    const style = isPlain ? { style: "json" } : declared;
    // A wildcard, or a choice of types, is no type to send.
    const hasOneType = body.encoding === "multipart" && /^[^*,]+$/.test(textOf(encoding.contentType));
    const partType = hasOneType ? textOf(encoding.contentType) : undefined;
    if (body.encoding !== "multipart" || property.format !== "binary") {
      return [{ place: "body", field, input: asInput(property, required), partType, ...style }];
    }
    return [
      { place: "body", field, input: asInput({ ...property, stream: true }, required), partType },
      { place: "filename", field, input: { type: "string", optional: true, description: `The file name of ${field}` } },
    ];
  });
  return { body, fields };
}

/** An object's fields, with those of all its `anyOf` choices. It gives nothing for a body that has no named fields. */
function flatten(schema: Schema): { properties: Record<string, Schema>; required: string[] } | undefined {
  const choices = schema.anyOf?.filter(({ type }) => type !== "null") ?? [];
  const objects = [schema, ...choices];
  if (objects.some(({ type = "object" }) => ![type].flat().includes("object")) || choices.some(({ anyOf }) => anyOf))
    return undefined;
  const variants = new Map<string, Schema[]>();
  for (const [name, field] of objects.flatMap(({ properties = {} }) => Object.entries(properties))) {
    variants.set(name, [...(variants.get(name) ?? []), field]);
  }
  if (variants.size === 0) return undefined;
  const common = choices[0]?.required?.filter((name) => choices.every(({ required }) => required?.includes(name)));
  return {
    properties: mapValues(Object.fromEntries(variants), ([first = {}, ...others]) =>
      others.every((other) => toJson(other) === toJson(first))
        ? first
        : { description: first.description, anyOf: [first, ...others] },
    ),
    required: [...(schema.required ?? []), ...(common ?? [])],
  };
}

/** Inputs are flat by name, and take their location as a prefix only when two would clash. */
function withNames(unnamed: Unnamed[]): OpenApiArgument[] {
  const plain = unnamed.map(({ field, place }) => toName(field) + (place === "filename" ? "_filename" : ""));
  const taken = new Set<string>();
  return unnamed.map((argument, index) => {
    const name = plain[index] as string;
    const clashes = argument.place !== "whole" && plain.indexOf(name) !== plain.lastIndexOf(name);
    const wanted = clashes ? `${argument.place}_${name}` : name;
    let free = wanted;
    for (let n = 2; taken.has(free) || (clashes && plain.includes(free)); n++) free = `${wanted}_${n}`;
    taken.add(free);
    return { ...argument, name: free };
  });
}
