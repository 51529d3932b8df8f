// Turns each operation of an OpenAPI 3 or Swagger 2 document into an HTTP capability. load.ts reads the document,
// arguments.ts makes the inputs, request.ts says where each one goes, and security.ts signs the call in.

import { BehestError, messageOf } from "../../core/errors.ts";
import type { Schema } from "../../core/schema.ts";
import { type Fields, isFields, toJson } from "../../core/value.ts";
import { signInAdvice } from "../../drivers/http/sign-in.ts";
import { escapeTemplate } from "../../expression/template.ts";
import type { CapabilityDefinition } from "../../plan/capability.ts";
import { type Importer, isUrl, requireName, type Skipped, toName } from "../source.ts";
import { argumentsOf } from "./arguments.ts";
import { effectOfOperation } from "./effect.ts";
import { loadSpec } from "./load.ts";
import { endpointsOf, isJson, type OpenApiEndpoint, readOperation, resolveOrEmpty, serverOf } from "./operations.ts";
import { asPagedList } from "./paging.ts";
import { requestOf } from "./request.ts";
import { Schemas } from "./schemas.ts";
import { Security } from "./security.ts";
import { brief, fieldsOf, isTrue, type OpenApiOperation, type Spec, textOf, unsupported } from "./spec.ts";

export interface OpenApiOptions {
  /** In place of the document's servers. */
  base_url?: string;
  /** Sent with every call. Their values are templates, so they can read secrets. */
  headers?: Record<string, string>;
  /** Lists fetch all their pages, up to this many. */
  max_pages?: number;
  /** Reads the files and URLs that the document refers to. */
  external_refs?: boolean;
}

interface ImportState {
  spec: Spec;
  options: OpenApiOptions;
  security: Security;
  requests: Schemas;
  responses: Schemas;
}

export const importSource: Importer = async ({ name, location, options }, home) => {
  const { base_url, external_refs = false }: OpenApiOptions = options;
  requireName(name);
  if (base_url !== undefined && !(/^https?:\/\/[^/@?#]+(\/[^?#]*)?$/i.test(base_url) && URL.canParse(base_url))) {
    throw new BehestError("invalid_argument", "--base-url must be an HTTP address, with no password or query.", {
      suggestion: "Give one such as https://example.com/api/v1. Credentials go in .env: see docs/reference/sources.md.",
    });
  }
  const spec = await loadSpec(location, home, external_refs);
  const security = new Security(spec, name, home.ownKeys);
  const state = {
    spec,
    options,
    security,
    requests: new Schemas(spec, "request"),
    responses: new Schemas(spec, "response"),
  };

  const skipped: Skipped[] = [];
  let lacksServer: BehestError | undefined;
  const orSkip = <T>(what: string, read: () => T[]): T[] => {
    try {
      return read();
    } catch (error) {
      if (error instanceof BehestError && error.type === "config_error") lacksServer ??= error;
      skipped.push({ what, reason: messageOf(error) });
      return [];
    }
  };
  const endpoints = Object.entries(fieldsOf(spec.root.paths))
    .filter(([path]) => !path.startsWith("x-"))
    .flatMap(([path, item]) => orSkip(path, () => endpointsOf(path, spec.resolve(item))));
  const capabilities = [...byName(spec, endpoints)].flatMap(([id, endpoint]) =>
    orSkip(`${endpoint.method} ${endpoint.path}`, () => [[id, toCapability(endpoint, state)] as const]),
  );
  if (lacksServer && capabilities.length === 0) throw lacksServer;
  if (endpoints.length + skipped.length === 0) {
    throw new BehestError("validation_error", "The document has no operations.", { suggestion: "Check its `paths`." });
  }

  const secrets = [...security.secrets];
  if (secrets.length > 0 && !secrets.some((secret) => home.variable(secret))) {
    home.notify(`If ${name} needs you to sign in, ${signInAdvice(home, secrets)}`);
  }
  const description = brief(fieldsOf(spec.root.info).title, 200);
  return { manifests: [{ namespace: name, description, capabilities: Object.fromEntries(capabilities) }], skipped };
};

/** An operation may stand behind a `$ref`. One that cannot be followed is reported when it is converted. */
function operationIdOf(spec: Spec, { written }: OpenApiEndpoint): string {
  try {
    return textOf(fieldsOf(written).operationId ?? spec.resolve(written).operationId);
  } catch {
    return "";
  }
}

/** Names each operation by its `operationId`, or by its method and path if that is missing or repeated. */
function byName(spec: Spec, endpoints: OpenApiEndpoint[]): Map<string, OpenApiEndpoint> {
  const fromPath = ({ method, path }: OpenApiEndpoint) =>
    toName(`${method.toLowerCase()} ${path.replaceAll("{", "by ")}`);
  const ids = endpoints.map((endpoint) =>
    operationIdOf(spec, endpoint).split(/[./]/).filter(Boolean).map(toName).join("."),
  );
  const uses = new Map<string, number>();
  for (const id of ids) uses.set(id, (uses.get(id) ?? 0) + 1);
  const named = new Map<string, OpenApiEndpoint>();
  for (const [index, endpoint] of endpoints.entries()) {
    const id = ids[index] as string;
    const wanted = id && uses.get(id) === 1 ? id : [id, fromPath(endpoint)].filter(Boolean).join("-");
    let name = wanted;
    for (let n = 2; named.has(name); n++) name = `${wanted}-${n}`;
    named.set(name, endpoint);
  }
  return named;
}

function toCapability(
  endpoint: OpenApiEndpoint,
  { spec, options, security, requests, responses }: ImportState,
): CapabilityDefinition {
  const { method, path } = endpoint;
  if (!isFields(endpoint.written)) throw unsupported("it is not an object");
  const written = spec.resolve(endpoint.written);
  const operation = readOperation(spec, endpoint);
  const server = (options.base_url ?? absoluteServer(serverOf(operation), spec)).replace(/\/+$/, "");
  const credentials = security.credentials(written, server);
  const { args: unsigned, body } = argumentsOf(operation, path, requests);
  const declared = security.signArguments(unsigned, credentials);
  const { accept, output } = successResponseOf(operation, responses);
  const effect = effectOfOperation(method, path, textOf(written.operationId));
  const mayBePaged = method === "GET" && effect === "read" && output;
  const paged = mayBePaged && options.max_pages && asPagedList(operation, declared, output, options.max_pages);
  const { args, paginate } = paged || { args: declared, paginate: undefined };
  const http = requestOf(server, path, args, body, credentials);
  const headers = {
    ...(accept && { Accept: escapeTemplate(accept) }),
    ...(http.headers as Fields),
    ...options.headers,
  };
  return {
    description: describe(written) || `${method} ${path}`,
    effect,
    inputs: Object.fromEntries(args.map(({ name, input }) => [name, input])),
    ...(output && { output: promisesOk(operation, spec) ? withOkAlwaysTrue(output) : output }),

    http: { method, ...http, headers, ...(paginate && { paginate }) },
  };
}

function absoluteServer(server: string, { url }: Spec): string {
  const hasVariables = /[{}]/.test(server);
  const address = !hasVariables && URL.canParse(server, url.href) ? new URL(server, url) : undefined;
  if (address && isUrl(address.href)) {
    // A password that fetched the document would otherwise show in every plan and log.
    return Object.assign(address, { username: "", password: "", search: "" }).href;
  }
  throw new BehestError("config_error", `The document does not say where its server is: it gives only \`${server}\`.`, {
    suggestion: `Add --base-url with the whole address, such as https://example.com${/^\/[^{}]+$/.test(server) ? server : ""}.`,
  });
}

function describe({ summary, description, deprecated }: Fields): string {
  const title = brief(summary, 200);
  const detail = brief(description, 300);
  const needsBoth = title && detail && !detail.startsWith(title);
  const text = needsBoth ? `${title.replace(/\.$/, "")}. ${detail}` : detail || title;
  return text && isTrue(deprecated) ? `${text} (deprecated)` : text;
}

/** Slack answers a failed call with 200 too, and tells a success only by `ok: true`. */
function promisesOk({ responses }: OpenApiOperation, spec: Spec): boolean {
  const [media] = Object.values(fieldsOf(responses[0]?.content));
  const { properties } = resolveOrEmpty(spec, fieldsOf(media).schema);
  const ok = resolveOrEmpty(spec, fieldsOf(properties).ok);
  return ok.const === true || toJson(ok.enum) === "[true]";
}

const withOkAlwaysTrue = (output: Schema): Schema => ({
  ...output,
  properties: { ...output.properties, ok: { type: "boolean", const: true } },
});

/** What the successful responses give. One with no body gives null. */
function successResponseOf({ responses }: OpenApiOperation, schemas: Schemas): { accept?: string; output?: Schema } {
  const contents = responses.map(({ content }) => fieldsOf(content));
  const types = contents.flatMap(Object.keys).filter(isJson);
  const accept = types.find((type) => type === "application/json") ?? types[0];
  if (!accept) return {};
  const outputs = contents.map((content): Schema => {
    const media = content[accept] ?? content[Object.keys(content).find(isJson) ?? ""];
    if (media) return schemas.convert(fieldsOf(media).schema);
    return Object.keys(content).length > 0 ? {} : { type: "null" };
  });
  const anyOf = [...new Set(outputs)];
  return { accept, output: anyOf.length === 1 ? anyOf[0] : { anyOf } };
}
