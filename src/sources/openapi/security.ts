import { type Fields, own, type Value } from "../../core/value.ts";
import { asTemplate, escapeTemplate } from "../../expression/template.ts";
import type { Http } from "../../plan/capability.ts";
import type { OpenApiArgument } from "./arguments.ts";
import { fieldsOf, listOf, type Spec, textOf } from "./spec.ts";
import { schemesFromSwagger } from "./swagger.ts";

/** How an operation signs in. Each value is the source of an expression, and null while its secret is not set. */
export interface Credentials {
  header: Record<string, string>;
  query: Record<string, string>;
  cookie: Record<string, string>;
  body: Record<string, string>;
  auth?: Http["auth"];
}

/** A parameter must say in both ways that it signs the call in. A `token` may as well be a page's or a webhook's. */
const TOKEN_NAME = /^(access_?)?token$/i;
const TOKEN_DESCRIPTION = /^(an? |the |your )?(authentication|authorization|auth) token\b/i;

const upperSnake = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/\W+/g, "_")
    .toUpperCase();

/** Turns security schemes into secrets named after the source. A call sends those that are set. */
export class Security {
  /** The secrets that the operations read. */
  readonly secrets = new Set<string>();
  readonly #spec: Spec;
  readonly #prefix: string;
  readonly #schemes: Fields;

  /** `reserved` are behest's own keys, which an imported document must never read. */
  constructor(spec: Spec, name: string, reserved: string[]) {
    const prefix = upperSnake(name).replace(/^\d/, "_$&");
    const { components, securityDefinitions } = spec.root;
    this.#spec = spec;
    this.#prefix = reserved.some((key) => key.startsWith(`${prefix}_`)) ? `${prefix}_OPENAPI` : prefix;
    this.#schemes = spec.isSwagger
      ? schemesFromSwagger(securityDefinitions)
      : fieldsOf(fieldsOf(components).securitySchemes);
  }

  credentials(operation: Fields, server: string): Credentials {
    const credentials: Credentials = { header: {}, query: {}, cookie: {}, body: {} };
    const authorizations: string[] = [];
    const requirements = this.#requirements(operation);
    // Some documents, GitHub's among them, say nothing of the token that they take.
    if (!requirements) authorizations.push(this.#bearer());
    for (const [name, scopes] of requirements ?? []) {
      const scheme = this.#scheme(name);
      const kind = scheme.type === "http" ? textOf(scheme.scheme).toLowerCase() : scheme.type;
      if (kind === "apiKey") {
        const [place, field, key] = [textOf(scheme.in), textOf(scheme.name), `secrets?.${this.#keyName(name)}`];
        // Swagger 2 has no bearer scheme, and documents use such a key in its place.
        if (field.toLowerCase() === "authorization") authorizations.push(key, this.#bearer());
        else if (place === "header" || place === "query" || place === "cookie") credentials[place][field] = key;
      } else if (kind === "basic") {
        credentials.auth ??= { basic: { user: this.#optional("USER"), password: this.#optional("PASSWORD") } };
      } else if (kind === "bearer" || kind === "oauth2" || kind === "openIdConnect") {
        authorizations.push(this.#bearer());
        const tokenUrl = textOf(fieldsOf(fieldsOf(scheme.flows).clientCredentials).tokenUrl);
        if (tokenUrl) credentials.auth = this.#client(new URL(tokenUrl, `${server}/`).href, scopes);
      }
    }
    if (authorizations.length > 0) credentials.header.Authorization = [...new Set(authorizations)].join(" ?? ");
    return credentials;
  }

  /** The arguments that remain to be given. Those that a secret fills become optional. */
  signArguments(args: OpenApiArgument[], credentials: Credentials): OpenApiArgument[] {
    const token = `${this.#prefix}_TOKEN`;
    const hasBearer = credentials.header.Authorization?.includes(token);
    return args.map((argument) => {
      const { place, field, input } = argument;
      // Slack also declares its bearer token as a parameter. It stays out of the URL, where Slack refuses it.
      const isToken = hasBearer && TOKEN_NAME.test(field) && TOKEN_DESCRIPTION.test(input.description ?? "");
      if (isToken && (place === "header" || place === "body")) credentials[place][field] = `secrets?.${token}`;
      const isFilled = Object.hasOwn(fieldsOf(credentials[place as "query"]), field);
      return isFilled || (isToken && place === "query")
        ? { ...argument, input: { ...input, optional: true } }
        : argument;
    });
  }

  /** The schemes that an operation accepts, with their scopes. A key in the URL is a last resort, as it ends up in logs. */
  #requirements(operation: Fields): [string, Value][] | undefined {
    const names = Object.keys(this.#schemes);
    const written = operation.security ?? this.#spec.root.security;
    if (!written && names.length === 0) return undefined;
    const choices = (written ? listOf(written) : names.map((name) => ({ [name]: [] }))).map((choice) =>
      Object.entries(fieldsOf(choice)),
    );
    const outsideQuery = choices.filter((choice) => choice.every(([name]) => this.#scheme(name).in !== "query")).flat();
    return outsideQuery.length > 0 ? outsideQuery : choices.flat();
  }

  #scheme(name: string): Fields {
    return this.#spec.resolve(own(this.#schemes, name));
  }

  #keyName(scheme: string): string {
    const keys = Object.keys(this.#schemes).filter((name) => this.#scheme(name).type === "apiKey");
    return this.#secret(keys.length === 1 ? "API_KEY" : upperSnake(scheme));
  }

  #secret(suffix: string): string {
    const name = `${this.#prefix}_${suffix}`;
    this.secrets.add(name);
    return name;
  }

  #optional(suffix: string): string {
    return asTemplate(`secrets?.${this.#secret(suffix)}`);
  }

  #bearer(): string {
    const name = this.#secret("TOKEN");
    return `(secrets?.${name} ? "Bearer " + secrets.${name} : null)`;
  }

  #client(token_url: string, scopes: Value): Http["auth"] {
    const [client_id, client_secret] = [this.#optional("CLIENT_ID"), this.#optional("CLIENT_SECRET")];
    return {
      client_credentials: {
        ...escapeTemplate({ token_url, scope: listOf(scopes).join(" ") }),
        client_id,
        client_secret,
      },
    };
  }
}
