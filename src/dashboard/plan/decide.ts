import { useRef } from "preact/hooks";
import { toBehestError } from "../../core/errors.ts";
import { Unreachable } from "../client.ts";
import { go } from "../router.ts";

export type Decide = (send: (seen: string) => Promise<unknown>) => Promise<void>;

/**
 * Gives the function that sends a decision on a plan, together with the revision that is on the page. If the reply is
 * lost, the next press sends the same revision, so the server cannot carry the decision out a second time.
 */
export function useDecide(revision: string, reload: () => void): Decide {
  const unanswered = useRef<string | undefined>(undefined);
  return async (send) => {
    const repeated = unanswered.current;
    unanswered.current = undefined;
    try {
      await send(repeated ?? revision);
    } catch (error) {
      if (error instanceof Unreachable) unanswered.current = repeated ?? revision;
      const startedJob = (toBehestError(error).data as { started_job?: string } | undefined)?.started_job;
      if (repeated && startedJob) return go(`jobs/${startedJob}`);
      throw error;
    } finally {
      reload();
    }
  };
}
