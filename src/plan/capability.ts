import type { Duration } from "../core/duration.ts";
import type { Schema } from "../core/schema.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Effect } from "./effect.ts";
import type { Inputs } from "./inputs.ts";
import type { Retry, StepDefinition } from "./step.ts";

/** `text` drops the last newline, and `verbatim` keeps it. */
export type Parser = "text" | "verbatim" | "json" | "jsonl" | "lines" | "csv" | "yaml" | "auto" | "binary";

export interface Exec {
  argv: (string | number | boolean | { flag: string; value: Value })[];
  parse?: Parser;
  stdin?: Value;
  env?: Fields;
  /** An input that holds further variables by name, as `${{ inputs.NAME }}`. */
  env_from?: string;
  cwd?: string;
  /** A list, or the input that holds one. */
  ok_codes?: number[] | string;
}

export interface Http {
  method?: string;
  url: string;
  /** Values in the path keep their slashes, and one that ends it may be empty. */
  slashes?: boolean;
  headers?: Fields | string;
  query?: Fields | string;
  body?: Value;
  /** How the body is sent. */
  encoding?: "json" | "form" | "multipart" | "text";
  /** How the reply is read; by its content type when left out. */
  parse?: Parser;
  ok_codes?: number[] | "any";
  /** Each key is the name of a query or form field, or the source of an expression in the path. */
  styles?: Record<string, Style>;
  auth?: { basic: { user: string; password: string } } | { client_credentials: ClientCredentials };
  paginate?: { max_pages: number; page_param?: string; items?: string };
}

/** How OpenAPI writes a list or an object into a URL. */
export interface Style {
  style?: string;
  explode?: boolean;
  /** For `matrix`, which writes the parameter's name. */
  name?: string;
}

export interface ClientCredentials {
  token_url: string;
  client_id: string;
  client_secret: string;
  scope?: string;
}

export interface McpServer {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  transport?: "http" | "sse";
  /** `auto`, or a revision such as 2026-07-28. */
  protocol?: string;
}

export interface Mcp {
  server: McpServer;
  tool: string;
}

/** What a manifest can set once for all its capabilities, and each of them for itself. */
export interface Conditions {
  requires?: { program: string; install?: string; version?: string };
  /** Shared by all the calls to one namespace in a job. */
  limits?: { concurrency?: number; rate?: { calls: number; per: Duration } };
  timeout?: Duration;
  /** The label of the workers that can run it. */
  runs_on?: string;
}

/** A capability as a manifest writes it. */
export interface CapabilityDefinition extends Conditions {
  description?: string;
  /** What one call does, in plain words. It is a template that reads `inputs`. */
  summary?: string;
  effect?: Effect;
  idempotent?: boolean;
  /** Phrasings with `{input}` slots. `with` gives the arguments that a phrasing implies. */
  examples?: (string | { say: string; with: Fields })[];
  inputs?: Inputs;
  output?: Schema;
  exec?: Exec;
  http?: Http;
  mcp?: Mcp;
  builtin?: string;
  steps?: StepDefinition[];
  /** With `steps`: the result, in place of the last step's output. */
  returns?: Value;
  /** Shapes the raw `result`. */
  select?: Value;
  /**
   * A step fails with `message` unless `condition` holds. Both read `output` and `inputs`. A `for_each` fails only if
   * no item meets it.
   */
  expect?: { condition: Value; message: string };
  retry?: Retry;
  /** Its arguments go to the configured model. */
  uses_model?: boolean;
  /** Only for other capabilities' steps: neither listed, searched nor offered to the planner. */
  hidden?: boolean;
  /** How people see the output. */
  display?: {
    columns?: { header: string; field: string; width?: number }[];
    digest?: { label: string; field: string }[];
  };
}

export interface Manifest extends Conditions {
  namespace: string;
  description?: string;
  /** Opts in to `behest NAMESPACE -- RAW…`: the program, with any fixed arguments. */
  passthrough?: string[];
  capabilities: Record<string, CapabilityDefinition>;
}

/** On an id clash, the later layer wins. A project is the exception: it adds ids, and replaces none. */
export const LAYERS = ["bundled", "team", "plugin", "user", "project"] as const;
export type Layer = (typeof LAYERS)[number];

export interface Capability extends CapabilityDefinition {
  id: string;
  description: string;
  effect: Effect;
  idempotent: boolean;
  inputs: Inputs;
  /** A hash of what it takes, gives and does. Its wording is left out. */
  hash: string;
  origin: { layer: Layer; file: string; source?: string };
}

export type Lookup = (id: string) => Capability | undefined;

/** Letters, digits, `_` and `-`, with dots between parts. */
export const NAME = /^[\w-]+(\.[\w-]+)*$/;

export const namespaceOf = (id: string): string => id.split(".", 1)[0] as string;

/** The hidden capability behind `behest NAMESPACE -- RAW…`. Its one input is `args`. */
export const passthroughId = (namespace: string): string => `${namespace}._raw`;
