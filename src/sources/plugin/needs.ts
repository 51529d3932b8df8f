import type { Value } from "../../core/value.ts";
import { hasExpression, references } from "../../expression/template.ts";
import type { Manifest } from "../../plan/capability.ts";

export interface Needs {
  programs: { program: string; install?: string }[];
  /** `*` stands for a host that an input chooses. */
  hosts: string[];
  secrets: string[];
  /** The fixed folders that its programs run in. */
  folders: string[];
}

const distinct = (texts: (string | undefined)[]): string[] =>
  [...new Set(texts.filter((text) => text !== undefined))].sort();

const hostOf = (url: string): string => /^\w+:\/\/([^/?#$]+)(?:[/?#]|$)/.exec(url)?.[1] ?? "*";

/** What a plugin starts, reaches and reads, as far as its manifests say. */
export function needsOf(manifests: Manifest[]): Needs {
  const capabilities = manifests.flatMap(({ capabilities }) => Object.values(capabilities));
  const requirements = [...manifests, ...capabilities].flatMap(({ requires }) => requires ?? []);
  const started = [
    ...requirements.map(({ program }) => program),
    ...manifests.map(({ passthrough }) => passthrough?.[0]),
    ...capabilities.map(({ exec, mcp }) => (exec?.cwd ? undefined : exec?.argv[0]) ?? mcp?.server.command),
  ];
  const isFixed = (text: unknown): text is string => typeof text === "string" && !hasExpression(text);
  const urls = capabilities.flatMap(({ http, mcp }) => http?.url ?? mcp?.server.url ?? []);
  const read = references(capabilities.map(({ exec, http, mcp }) => [exec, http, mcp]) as unknown as Value);
  return {
    programs: distinct(started.filter(isFixed)).map(
      (program) => requirements.find((known) => known.program === program) ?? { program },
    ),
    hosts: distinct(urls.map(hostOf)),
    secrets: distinct(read.map(([root, name]) => (root === "secrets" ? name : undefined))),
    folders: distinct(capabilities.map(({ exec }) => exec?.cwd).filter(isFixed)),
  };
}
