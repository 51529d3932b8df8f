import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../catalog/catalog.ts";
import { regression } from "../../catalog/compare-outputs.ts";
import { compileManifest } from "../../catalog/compile.ts";
import { undoOverride, writeOverride } from "../../catalog/overrides.ts";
import { BehestError, faultsError, messageOf } from "../../core/errors.ts";
import { type Fields, toJson, type Value } from "../../core/value.ts";
import type { PastCall } from "../../engine/audit.ts";
import type { JobObserver } from "../../engine/launch.ts";
import { locate, readDocument } from "../../home/documents.ts";
import { expandPath } from "../../home/paths.ts";
import type { Capability } from "../../plan/capability.ts";
import { reachOf } from "../../policy/reach.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { effectOfMethod } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import { requireCapability } from "../find-capability.ts";
import { runCapability } from "../launch.ts";
import type { RepairsInputs } from "../table/repairs.ts";
import { calls } from "./jobs.ts";

export interface Replay {
  args: Fields;
  result: "fixed" | "regressed" | "same" | "changed" | "still failing";
  detail: string;
}

type ReplayOutcome = { output: Value } | { error: string };

const MOST_REPLAYED = 20;

const keyOf = ({ cwd, args }: PastCall): string => toJson([cwd, args]);

/** A capability with the hidden parts that its steps use. */
const withParts = (catalog: Catalog, capability: Capability): Capability[] => [
  capability,
  ...(capability.steps ?? []).flatMap(({ use }) => (use?.startsWith(`${capability.id}.`) && catalog.get(use)) || []),
];

/** Puts a definition in the user's folder, to edit, unless it is there already. */
export function copy(context: Context, { id }: RepairsInputs["copy"]): { id: string; file: string; copied: boolean } {
  const capability = requireCapability(context.catalog, id);
  if (capability.origin.layer === "user") return { id, file: capability.origin.file, copied: false };
  return { id, file: writeOverride(context.home, capability, withParts(context.catalog, capability)), copied: true };
}

/** Runs the last failed call again, through the gate. */
export async function verify(context: Context, { id, ...options }: RepairsInputs["verify"] & JobObserver) {
  const [failed] = calls(context, { capability: id, status: "failed", limit: 1 });
  if (!failed) {
    throw new BehestError("resource_not_found", `No call of ${id} has failed, so there is none to run again.`, {
      suggestion: `Try it with \`behest run ${id}\`.`,
    });
  }
  const inputs = new Secrets(context.home).unmask(failed.args as Fields);
  return runCapability({ ...context, cwd: failed.cwd }, id, { ...options, inputs });
}

async function outcomeOf(context: Context, id: string, args: Fields, yes: boolean | undefined): Promise<ReplayOutcome> {
  try {
    const { job } = await runCapability(context, id, { inputs: args, yes });
    return job.status === "succeeded" ? { output: job.output } : { error: job.error?.message ?? job.status };
  } catch (error) {
    if (error instanceof BehestError && error.code === 77) throw error;
    return { error: messageOf(error) };
  }
}

async function replay(
  current: () => Promise<ReplayOutcome>,
  candidate: () => Promise<ReplayOutcome>,
): Promise<Omit<Replay, "args">> {
  const [before, after] = [await current(), await candidate()];
  if ("error" in after) return { result: "error" in before ? "still failing" : "regressed", detail: after.error };
  if ("error" in before) return { result: "fixed", detail: "" };
  if (isDeepStrictEqual(before.output, after.output)) return { result: "same", detail: "" };
  const again = await current();
  const detail = regression(before.output, "output" in again ? again.output : before.output, after.output);
  return detail ? { result: "regressed", detail } : { result: "changed", detail: "nothing steady differs" };
}

/** The newest distinct calls of each kind, so that a run of failures does not crowd out what used to work. */
const recordedCalls = (context: Context, id: string) =>
  (["failed", "succeeded"] as const).flatMap((status) => {
    const all = calls(context, { capability: id, status, limit: 200 });
    return [...new Map(all.map((call) => [keyOf(call), call])).values()].slice(0, MOST_REPLAYED / 2);
  });

/** What a capability and its parts ask of a server, where that can be more than to read. */
const requestsOf = (catalog: Catalog, capability: Capability): string[] =>
  withParts(catalog, capability).flatMap(({ http, mcp }) => {
    const method = http?.method?.toUpperCase() ?? "GET";
    return mcp ? `the tool ${mcp.tool}` : effectOfMethod(method) === "read" ? [] : `the method ${method}`;
  });

/** Replays recorded calls on both versions, and installs the candidate if it is no worse and reaches nothing new. */
export async function tryCandidate(context: Context, { id, path, yes }: RepairsInputs["tryCandidate"]) {
  const current = requireCapability(context.catalog, id);
  const file = expandPath(path, context.cwd);
  const { capabilities, faults } = compileManifest(readDocument(file), { layer: "user", file });
  if (faults.length > 0) throw faultsError("The candidate", locate(file, faults));
  const offered = capabilities.filter((other) => other.id === id || (other.hidden && other.id.startsWith(`${id}.`)));
  const catalog = context.catalog.with({ candidates: offered });
  const candidate = offered.some((other) => other.id === id) && catalog.get(id);
  const refuse = (reason: string, replays: Replay[] = []) =>
    new BehestError("validation_error", `The candidate was not installed: ${reason}.`, {
      suggestion: `Change the candidate, or edit the definition yourself with \`behest repair ${id}\`.`,
      data: { id, installed: false, replays },
    });

  // All of this is settled before the candidate runs, so that it cannot send anything anywhere new.
  if (!candidate) throw refuse(`${file} does not define ${id}`);
  const reached = new Set(reachOf(current, context.catalog.get));
  const further = reachOf(candidate, catalog.get).filter((reach) => !reached.has(reach));
  if (further.length > 0) throw refuse(`it also reaches ${further.join(", ")}`);
  if (current.effect !== "read" || candidate.effect !== "read") throw refuse("only calls that read can be replayed");
  // Its claim to be a read is its own, and it is about to run unasked.
  const asked = new Set(requestsOf(context.catalog, current));
  const novel = requestsOf(catalog, candidate).filter((request) => !asked.has(request));
  if (novel.length > 0) throw refuse(`it uses ${novel.join(", ")}, which may not be a read`);
  const recorded = new Map(recordedCalls(context, id).map((call) => [keyOf(call), call]));
  if (recorded.size === 0) throw refuse(`there is no recorded call of ${id} to try it on`);

  const replays: Replay[] = [];
  for (const call of recorded.values()) {
    const args = new Secrets(context.home).unmask(call.args as Fields);
    const on = (catalog: Catalog) => () => outcomeOf({ ...context, cwd: call.cwd, catalog }, id, args, yes);
    replays.push({ args: call.args as Fields, ...(await replay(on(context.catalog), on(catalog))) });
  }
  if (replays.every(({ result }) => result === "still failing")) throw refuse("every call still fails", replays);
  const regressed = replays.filter(({ result }) => result === "regressed").length;
  if (regressed > 0) throw refuse(`${regressed} of ${replays.length} calls regressed`, replays);
  return { id, installed: true, file: writeOverride(context.home, current, offered), replays };
}

export function rollback(context: Context, { id }: RepairsInputs["rollback"]): { id: string; file: string } {
  return { id, file: undoOverride(context.home, id) };
}
