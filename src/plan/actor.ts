export type Surface = "cli" | "library" | "mcp" | "http" | "dashboard" | "webhook" | "schedule" | "notification";

export interface Actor {
  name: string;
  surface: Surface;
  /** An agent cannot approve, and its paths are confined. */
  agent: boolean;
}

export const ROLES = ["viewer", "agent", "owner", "webhook"] as const;
export type Role = (typeof ROLES)[number];
