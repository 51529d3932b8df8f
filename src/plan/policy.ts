import type { Effect } from "./capability.ts";

export type Action = "allow" | "ask" | "deny";

export interface Rule {
  match?: string;
  effect?: Effect;
  action: Action;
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
