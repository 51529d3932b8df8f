// What both engines do with a call's output before the scheduler hears of it.

import { CallFailure } from "../core/call-failure.ts";
import { toBehestError } from "../core/errors.ts";
import { toText, type Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import { render } from "../expression/template.ts";
import { inputScope } from "../plan/fill-templates.ts";
import { prepareArguments } from "./call.ts";
import { spillOutput } from "./inner-blobs.ts";
import type { CallCommand, SchedulerEvent } from "./protocol.ts";
import { unknownOutcomeError } from "./retry.ts";
import { loadBlobs } from "./stored-values.ts";

/** The message of the capability's `expect`, if the output does not meet its condition. */
function unmetExpectation(session: Session, { capability, args }: CallCommand, output: Value): string | undefined {
  const { id, expect } = capability;
  if (!expect) return undefined;
  try {
    const inputs = inputScope(capability, prepareArguments(session, capability, args));
    const scope = { inputs, output: loadBlobs(session, output) };
    if (render(expect.condition, scope)) return undefined;
    return session.secrets.redact(toText(render(expect.message, scope)));
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    throw new CallFailure(`${id} ran, but its \`expect\` failed: ${session.secrets.redact(message)}`, { suggestion });
  }
}

/** Judges the output of a call that succeeded, and moves it out of memory if asked to. Any other answer is passed on as it is. */
export function completeCall(session: Session, call: CallCommand, answer: SchedulerEvent): SchedulerEvent {
  if (answer.type !== "succeeded") return answer;
  try {
    const unmet = unmetExpectation(session, call, answer.output);
    const output = call.spill ? spillOutput(session.blobs, answer.output, call.effectful) : answer.output;
    return { ...answer, output, unmet };
  } catch (thrown) {
    // The call was made, so a write must not simply be made again.
    const { info } = toBehestError(thrown);
    return { type: "failed", step: call.step, cut: "lost", error: call.once ? unknownOutcomeError(info) : info };
  }
}
