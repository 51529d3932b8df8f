import type { Duration } from "../core/duration.ts";
import type { Size } from "../core/size.ts";
import type { Fields } from "../core/value.ts";
import type { Effect } from "../plan/effect.ts";
import type { Message } from "../store/notifications.ts";

export interface Endpoint {
  base_url?: string;
  name?: string;
  api_key_env?: string;
}

export interface Embeddings extends Endpoint {
  /** Some models, such as e5 and nomic, are trained with a few words before each request and each description. */
  query_prefix?: string;
  passage_prefix?: string;
}

export interface ModelConfig extends Endpoint {
  /** A model's name at the same endpoint, or an endpoint of its own. */
  embeddings?: string | Embeddings;
  /** Forces one way of asking for structured output. */
  mode?: "json_schema" | "json_object" | "prompt";
  /** What the model may be shown of the user's files: their names and types, also a few values, or nothing. */
  look?: "shapes" | "samples" | "off";
  /** The endpoint's context, in tokens. */
  context?: number;
  max_tokens?: number;
  temperature?: number;
  timeout?: Duration;
}

/** `config.yaml`. Wherever a key or an item names capabilities, `*` stands for any text. */
export interface Config {
  model?: ModelConfig;
  policy?: Policy;
  /** How many steps run at once. */
  concurrency?: number;
  /** Overrides the effects that manifests and sources declare. */
  effects?: Record<string, Effect>;
  /** Capabilities that are switched off. */
  disabled?: string[];
  /** Sets of capabilities that `mcp serve --profile` offers as tools. */
  profiles?: Record<string, string[]>;
  /** The path or URL of a plugin index. */
  registry?: string;
  /** The copies that let a job be undone: whether they are kept, how much of them in all, and for how long. */
  undo?: { keep?: boolean; max_size?: Size; max_age?: Duration };
  /** The capabilities to call when an unattended job fails or waits for a person, or a schedule pauses. */
  notify?: string | NotifyTarget | (string | NotifyTarget)[];
  notes?: { dir: string };
  skills?: { roots: string[] };
  temporal?: {
    task_queue?: string;
    labels?: string[];
    store?: string;
    wait_for_worker?: Duration;
    lost_after?: Duration;
  };
}

export interface NotifyTarget {
  use: string;
  /** Its arguments, as in a step. The message's fields are `inputs`. */
  with?: Fields;
  /** By default it hears of every event. */
  on?: Message["event"][];
}

export type PolicyAction = "allow" | "ask" | "deny";

export interface Rule {
  match?: string;
  effect?: Effect;
  action: PolicyAction;
}

export interface Policy {
  /** The first match wins. */
  rules?: Rule[];
  /** The folders that inputs marked `format: path` may name. */
  paths?: string[];
  /** The programs that steps may start. */
  programs?: string[];
  /** The hosts that steps may reach. */
  hosts?: string[];
}
