import { isBlob } from "../core/blob.ts";
import { CallFailure } from "../core/call-failure.ts";
import { BehestError, toBehestError } from "../core/errors.ts";
import { type Fields, mapValues, type Value } from "../core/value.ts";
import type { Blobs } from "../drivers/blobs.ts";
import type { Call, DriverResult } from "../drivers/driver.ts";
import { redactedLog } from "../drivers/redacted-log.ts";
import type { Session } from "../drivers/session.ts";
import { DeclaredFailure } from "../expression/error.ts";
import { references, render } from "../expression/template.ts";
import { expandTilde } from "../home/paths.ts";
import { completeArguments } from "../plan/arguments.ts";
import type { Capability } from "../plan/capability.ts";
import { inputScope, soleInput } from "../plan/fill-templates.ts";
import { mapFormat } from "../plan/formatted-arguments.ts";
import { withoutCredentialPatches } from "../secrets/patches.ts";
import { holdsBlob, isRawContent, isTooLargeToLoad, joinBlobs, replaceBlobs, tooLargeError } from "./inner-blobs.ts";

const once = <T>(load: () => Promise<T>) => {
  let loaded: Promise<T> | undefined;
  return () => (loaded ??= load());
};

const execDriver = once(() => import("../drivers/exec/index.ts"));
const httpDriver = once(() => import("../drivers/http/index.ts"));
const mcpDriver = once(() => import("../drivers/mcp/index.ts"));
const builtinDriver = once(() => import("../builtins/index.ts"));
const gitRecorder = once(() => import("../builtins/git/undo/record.ts"));

/** These are plain commands, and what they did to the repository is recorded for undo. */
const GIT_WRITES = /^git\.(add|commit|create-branch|switch|tag|push)$/;

async function drive(call: Call): Promise<DriverResult> {
  const { id, exec, http, mcp, builtin } = call.capability;
  if (exec) {
    const run = async () => (await execDriver()).callExec(exec, call);
    const isGitWrite = GIT_WRITES.test(id) && call.capability.origin.layer === "bundled";
    return isGitWrite ? (await gitRecorder()).keepingUndo(call, run) : run();
  }
  if (http) return (await httpDriver()).callHttp(http, call);
  if (mcp) return { result: await (await mcpDriver()).callMcp(call) };
  if (builtin) return { result: await (await builtinDriver()).callBuiltin(call) };
  throw new BehestError("internal_error", `${id} is a plan, which only the engine can run.`);
}

/** Whether an input takes a blob as it is: it says so, or it is the whole of a program's stdin or a request's body. */
const streams = ({ inputs, exec, http }: Capability, name: string): boolean =>
  inputs[name]?.stream ?? soleInput(exec?.stdin ?? http?.body) === name;

/** A `select` that only puts the result somewhere, as in `{ body: "${{ result }}" }`, leaves a blob unloaded. */
function readsResult(select: Value): boolean {
  if (typeof select === "object") return Object.values(select ?? {}).some(readsResult);
  return !/^\$\{\{\s*result\s*\}\}$/.test(String(select)) && references(select).some(([root]) => root === "result");
}

/** An argument with its blobs loaded. One that streams gets a large value as a single blob. */
function loadArgument(blobs: Blobs, value: Value, isStreamed: boolean): Value {
  if (isStreamed && isRawContent(value)) return value;
  if (!isTooLargeToLoad(value)) return replaceBlobs(value, (blob) => blobs.load(blob));
  if (!isStreamed) throw tooLargeError();
  // Loading a part that cannot be a value throws, and says why.
  return joinBlobs(blobs, value, (blob) => blobs.load(blob));
}

/** The arguments as a driver takes them: checked, with defaults filled in, and with blobs loaded unless they stream. */
export function prepareArguments({ blobs }: Session, capability: Capability, given: Fields): Fields {
  const loaded = mapValues(given, (value, name) =>
    holdsBlob(value) ? loadArgument(blobs, value, streams(capability, name)) : value,
  );
  const streamed = Object.keys(loaded).filter((name) => isBlob(loaded[name]));
  // A blob is not of its input's type, so that input is checked as one that takes anything.
  const inputs =
    streamed.length > 0
      ? mapValues(capability.inputs, (input, name) => (streamed.includes(name) ? {} : input))
      : capability.inputs;
  const args = completeArguments(capability.id, inputs, loaded);
  // No shell is there to expand `~` for a program.
  return capability.exec ? mapFormat(inputs, args, "path", expandTilde) : args;
}

/** The call's output: the driver's result, shaped by the capability's `select` if it has one. */
function selectOutput({ capability, args, session: { blobs } }: Call, driverResult: DriverResult): Value {
  const { id, select } = capability;
  if (select === undefined) return blobs.keep(driverResult.result);
  const scope = { ...driverResult, inputs: inputScope(capability, args) };
  try {
    if (isBlob(scope.result) && readsResult(select)) scope.result = blobs.load(scope.result);
    return blobs.keep(render(select, scope));
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    if (error instanceof DeclaredFailure) throw new CallFailure(`${id} failed: ${message}`, { suggestion });
    throw new CallFailure(`${id} ran, but its \`select\` failed: ${message}`, { suggestion, outcomeUnknown: true });
  }
}

/**
 * Calls a capability once, through the guard and its driver. The output is the true value, or a blob, and must be
 * masked before it is stored. What the call logs or throws is already redacted.
 */
export async function callCapability(
  session: Session,
  capability: Capability,
  given: Fields,
  { signal, log, job }: Pick<Call, "signal" | "log" | "job">,
): Promise<Value> {
  const { secrets } = session;
  const redacted = redactedLog(secrets, log);
  try {
    const args = prepareArguments(session, capability, given);
    session.admit(capability, args);
    signal.throwIfAborted();
    const call = { capability, args, signal, log: redacted.log, session, job };
    const output = selectOutput(call, await drive(call));
    const mayShow = (path: string) => {
      const isAllowed = session.guard.mayShowInPatch(path);
      if (!isAllowed) call.log("notice", `The patch leaves out the credential file ${path.slice(1)}.`);
      return isAllowed;
    };
    return session.outputForPlan(withoutCredentialPatches(output, mayShow));
  } catch (thrown) {
    const error = toBehestError(thrown, "integration_error");
    throw Object.assign(error, {
      message: secrets.redact(error.message),
      suggestion: secrets.redact(error.suggestion),
    });
  } finally {
    redacted.flush();
  }
}
