import type { Capability } from "../plan/capability.ts";
import type { JobEventBody } from "../plan/job.ts";
import type { CallCommand, ConsultCommand, SchedulerCommand, SuspendCommand } from "./protocol.ts";

/** What carries out the scheduler's commands. It decides nothing. */
export interface Host {
  record(event: JobEventBody): void;
  queue(step: string, capability: Capability): void;
  /** Settles when the call has been answered. */
  call(command: CallCommand): Promise<void>;
  abort(step: string): void;
  wait(step: string, ms: number): void;
  consult?(command: ConsultCommand): void;
  suspend?(command: SuspendCommand): void;
  finish(): void;
}

/** Gives the call that the commands began, if they began one. */
export function carryOut(commands: SchedulerCommand[], host: Host): Promise<void> | undefined {
  let call: Promise<void> | undefined;
  for (const command of commands) {
    if (command.type === "record") host.record(command.event);
    else if (command.type === "call") call = host.call(command);
    else if (command.type === "abort") host.abort(command.step);
    else if (command.type === "wait") host.wait(command.step, command.ms);
    else if (command.type === "consult") host.consult?.(command);
    else if (command.type === "suspend") host.suspend?.(command);
    else if (command.type === "finish") host.finish();
  }
  // A free slot is granted at once, and that event must not come between the commands of this one.
  for (const command of commands) if (command.type === "queue") host.queue(command.step, command.capability);
  return call;
}
