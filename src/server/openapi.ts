import { version } from "../../package.json" with { type: "json" };
import { toJsonSchema } from "./input.ts";
import { partsOf, type Route } from "./route.ts";

const typed = (types: Record<string, string>) =>
  Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));

const ENVELOPE = {
  type: "object",
  required: ["version", "ok", "command", "duration_ms", "data"],
  properties: {
    ...typed({ version: "string", ok: "boolean", command: "string", duration_ms: "integer", job_id: "string" }),
    data: {},
    notices: { type: "array", items: { type: "string" }, description: "What the job's steps passed over" },
    error: {
      type: "object",
      properties: typed({
        code: "integer",
        type: "string",
        message: "string",
        suggestion: "string",
        retryable: "boolean",
      }),
    },
  },
};

const json = (schema: object) => ({ "application/json": { schema } });
const enveloped = json({ $ref: "#/components/schemas/Envelope" });

function operationOf(route: Route) {
  const { name, summary, role, gives } = route;
  const { parameters, hasBody } = partsOf(route);
  const { properties, required } = toJsonSchema(route.inputs);
  const fields = Object.entries(properties);
  const inBody = hasBody ? fields.filter(([field]) => !parameters.includes(field)) : [];
  const body = {
    type: "object",
    properties: Object.fromEntries(inBody),
    required: required.filter((field) => !parameters.includes(field)),
  };
  return {
    operationId: name,
    summary,
    "x-role": role,
    security: role === "anyone" ? [] : undefined,
    parameters: fields
      .filter((field) => !inBody.includes(field))
      .map(([name, schema]) => ({
        name,
        in: parameters.includes(name) ? "path" : "query",
        required: required.includes(name),
        schema,
      })),
    requestBody:
      inBody.length > 0
        ? { required: body.required.length > 0, content: json(role === "webhook" ? { type: "object" } : body) }
        : undefined,
    responses: {
      200: { description: "The result", content: gives ? { [gives]: {} } : enveloped },
      default: { description: "What went wrong, in `error`", content: enveloped },
    },
  };
}

export function describeApi(routes: Route[], url: string) {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const { method, path } = partsOf(route);
    const key = path.replace(/:(\w+)/g, "{$1}");
    paths[key] = { ...paths[key], [method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "behest", version },
    servers: [{ url }],
    security: [{ token: [] }],
    paths,
    components: { schemas: { Envelope: ENVELOPE }, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
