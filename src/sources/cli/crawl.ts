import { BehestError, messageOf } from "../../core/errors.ts";
import { matchesWildcard } from "../../core/wildcard.ts";
import type { CapabilityDefinition, Manifest } from "../../plan/capability.ts";
import { type Imported, type Skipped, toName } from "../source.ts";
import { toCapability } from "./capability.ts";
import { anyOperands, type HelpPage } from "./page.ts";
import type { CommandTree } from "./tree.ts";

export interface CrawlOptions {
  /** Commands to take, each with all that is below it, such as `issue` or `pr list`. `*` stands for any text. */
  include?: string[];
  /** How many levels of subcommands to read. */
  maxDepth?: number;
}

const MAX_COMMANDS = 3000;
const MAX_MINUTES = 10;
const BATCH_SIZE = 50;

/** The name of a command's capability within its namespace. */
const nameOfPath = (path: string[]): string => path.map(toName).join(".") || "run";

export const toPattern = (text: string): string[] => text.trim().split(/[ .]+/);

/** Whether a path and a pattern agree as far as the shorter of them goes. */
const follows = (path: string[], pattern: string[]): boolean =>
  pattern.every((part, at) => at >= path.length || matchesWildcard(part, path[at] as string));

/** Reads the wanted commands of a tree, level by level, into one manifest. */
export async function crawl(
  tree: CommandTree,
  { namespace, program }: { namespace: string; program: string },
  { include = [], maxDepth = 4 }: CrawlOptions,
): Promise<Imported> {
  const patterns = include.map(toPattern);
  const leadsToWanted = (path: string[]) => !patterns.length || patterns.some((pattern) => follows(path, pattern));
  const wanted = (path: string[]) =>
    patterns.filter((pattern) => path.length >= pattern.length && follows(path, pattern));
  const unused = new Set(patterns);
  const capabilities = new Map<string, CapabilityDefinition>();
  const skipped: Skipped[] = [];
  const deadline = Date.now() + MAX_MINUTES * 60_000;

  /** Adds a command if it is wanted, and gives the paths of the subcommands that are still to be read. */
  function take(path: string[], page: HelpPage): string[][] {
    const stops = path.length >= maxDepth && page.subcommands.length > 0;
    for (const pattern of wanted(path)) unused.delete(pattern);
    if ((page.runnable || stops) && (!patterns.length || wanted(path).length)) {
      const names = page.subcommands.map(({ name }) => name).join(", ");
      const operands = stops ? [anyOperands(`A subcommand and its arguments: ${names}`)] : page.operands;
      capabilities.set(nameOfPath(path), toCapability([program, ...path], { ...page, operands }));
    }
    return stops ? [] : page.subcommands.map(({ name }) => [...path, name]).filter(leadsToWanted);
  }

  const root = await tree.page([]);
  // With subcommands, the bare program mostly prints its help.
  const waiting = take([], root.subcommands.length ? { ...root, runnable: false } : root);
  for (let read = 0; waiting.length; ) {
    const room = Date.now() < deadline ? Math.min(BATCH_SIZE, MAX_COMMANDS - read) : 0;
    const batch = waiting.splice(0, room);
    if (!batch.length) {
      const reason = `discovery stops after ${MAX_COMMANDS} commands or ${MAX_MINUTES} minutes; choose some with --include`;
      skipped.push({ what: `${waiting.length} more commands, from ${waiting[0]?.join(" ")}`, reason });
      break;
    }
    read += batch.length;
    const pages = await Promise.allSettled(batch.map((path) => tree.page(path)));
    for (const [at, page] of pages.entries()) {
      const path = batch[at] as string[];
      if (page.status === "fulfilled") waiting.push(...take(path, page.value));
      else skipped.push({ what: path.join(" "), reason: messageOf(page.reason) });
    }
  }

  for (const pattern of unused) skipped.push({ what: pattern.join(" "), reason: `${program} lists no such command` });
  if (!capabilities.size)
    throw new BehestError(
      "resource_not_found",
      `Found no command of ${program}: ${skipped[0]?.what} (${skipped[0]?.reason}).`,
      {
        suggestion: `It lists: ${root.subcommands.map(({ name }) => name).join(", ") || "no subcommands"}.`,
      },
    );
  const manifest: Manifest = {
    namespace,
    description: root.description || `The commands of ${program}`,
    requires: { program },
    capabilities: Object.fromEntries([...capabilities].sort(([a], [b]) => a.localeCompare(b))),
  };
  return { manifests: [manifest], skipped: [...tree.skipped, ...skipped] };
}
