import type { ModelConfig } from "../home/config.ts";
import type { Home } from "../home/home.ts";
import { cacheMemo, readMemo } from "../store/memos.ts";
import type { ModelEndpoint } from "./endpoint.ts";
import type { RefusedPart } from "./failures.ts";

export type Mode = NonNullable<ModelConfig["mode"]>;

/** What an endpoint accepts, learned from its replies and not from a table of vendors. */
export interface Dialect {
  /** How to ask it for JSON: with a schema that is legal in OpenAI's strict mode, and with any other schema. */
  strict: Mode;
  loose: Mode;
  /** The parameter that limits a reply's length, or null if it accepts neither. */
  cap: "max_tokens" | "max_completion_tokens" | null;
  temperature: boolean;
  /** Its context in tokens. This is known once it has refused a prompt as too long. */
  context?: number;
}

const DEFAULT_DIALECT: Dialect = { strict: "json_schema", loose: "json_schema", cap: "max_tokens", temperature: true };

/** Servers get upgraded, so what they refused is tried again after this long. */
const REMEMBERED_MS = 30 * 86_400_000;

const keyOf = ({ base_url, name }: ModelEndpoint) => `dialect ${base_url} ${name}`;

export function recallDialect(home: Home, endpoint: ModelEndpoint): Dialect {
  const known = readMemo<{ at: number; dialect: Dialect }>(home.db, keyOf(endpoint));
  return known && Date.now() - known.at < REMEMBERED_MS ? known.dialect : DEFAULT_DIALECT;
}

export function rememberDialect(home: Home, endpoint: ModelEndpoint, dialect: Dialect = DEFAULT_DIALECT): void {
  cacheMemo(home.db, keyOf(endpoint), { at: Date.now(), dialect });
}

/** The endpoint's context in tokens, where it is configured or has been learned. */
export function contextSize(home: Home, endpoint: ModelEndpoint): number | undefined {
  const sizes = [home.config.model?.context, recallDialect(home, endpoint).context].filter(
    (size) => size !== undefined,
  );
  return sizes.length > 0 ? Math.min(...sizes) : undefined;
}

/** The dialect to try after this part was refused, if there is another. `format` is the mode that may step down. */
export function downgradeDialect(
  dialect: Dialect,
  refused?: RefusedPart,
  format?: "strict" | "loose",
): Dialect | undefined {
  if (refused === "cap name" && dialect.cap === "max_tokens") return { ...dialect, cap: "max_completion_tokens" };
  if ((refused === "cap" || refused === "cap name") && dialect.cap) return { ...dialect, cap: null };
  if (refused === "temperature" && dialect.temperature) return { ...dialect, temperature: false };
  if (refused !== "format" || !format || dialect[format] === "prompt") return undefined;
  return { ...dialect, [format]: dialect[format] === "json_schema" ? "json_object" : "prompt" };
}
