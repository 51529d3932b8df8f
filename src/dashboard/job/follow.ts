import { useEffect, useRef, useState } from "preact/hooks";
import { type BehestError, toBehestError } from "../../core/errors.ts";
import { parseJson } from "../../core/value.ts";
import { JobState } from "../../engine/job-state.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import type { Actor } from "../../plan/actor.ts";
import type { JobEvent, JobSummary } from "../../plan/job.ts";
import type { Plan } from "../../plan/plan.ts";
import { pieces, request, Unreachable } from "../client.ts";
import { type Loading, POLL_MS } from "../hooks.ts";

/** However fast events come, the page is drawn no more often than this. */
const DRAW_MS = 120;

export type Log = JobEvent & { type: "step.log" };

/** A job as its events have told it so far. */
export class Followed extends JobState {
  readonly logs = new Map<string, Log[]>();
  seq = 0;
  /** Who resumed it last. */
  resumer?: Actor;

  constructor(
    summary: JobSummary,
    readonly plan: Plan,
  ) {
    super(summary, plan);
  }

  override apply(event: JobEvent): void {
    super.apply(event);
    this.seq = event.seq;
    if (event.type === "job.resumed") this.resumer = event.actor;
    if (event.type !== "step.log") return;
    const logs = this.logs.get(event.step) ?? [];
    logs.push(event);
    this.logs.set(event.step, logs);
  }
}

async function load(id: string, signal: AbortSignal): Promise<Followed> {
  const [job, events] = await Promise.all([
    request<JobSummary>(`jobs/${id}/summary`, { signal }),
    request<JobEvent[]>(`jobs/${id}/logs`, { signal }),
  ]);
  const followed = new Followed(job, (await request<PlanWithVerdict>(`plans/${job.plan_id}`, { signal })).plan);
  for (const event of events) followed.apply(event);
  return followed;
}

/** `EventSource` cannot send a token. Each event's data is one line. */
async function* eventsAfter({ job, seq }: Followed, signal: AbortSignal): AsyncGenerator<JobEvent[]> {
  let rest = "";
  for await (const piece of pieces(`jobs/${job.id}/events?after=${seq}`, signal)) {
    rest += piece;
    // A preview can be one line of many megabytes, which must not be searched again for each piece.
    if (!piece.includes("\n")) continue;
    const lines = rest.split("\n");
    rest = lines.pop() ?? "";
    yield lines.filter((line) => line.startsWith("data:")).map((line) => parseJson<JobEvent>(line.slice(5)));
  }
}

/** Follows a job across dropped connections, and past its end, as anyone may resume it. `reload` looks at once. */
export function useJob(id: string): Loading<Followed> & { reload(): void } {
  const followed = useRef<Followed | undefined>(undefined);
  const [{ error }, setState] = useState<{ error?: BehestError }>({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((count) => count + 1);

  useEffect(() => {
    const control = new AbortController();
    const { signal } = control;
    let again = 0;
    let drawing = false;
    const draw = () => {
      drawing = false;
      setState({});
    };
    async function follow(): Promise<void> {
      try {
        if (!followed.current) {
          followed.current = await load(id, signal);
          draw();
        }
        // A browser has six connections to a server, which tabs in the background must not hold.
        if (document.hidden) return;
        for await (const events of eventsAfter(followed.current, signal)) {
          if (signal.aborted) return;
          for (const event of events) followed.current.apply(event);
          if (!drawing) setTimeout(draw, DRAW_MS);
          drawing = true;
        }
      } catch (thrown) {
        if (signal.aborted) return;
        if (!followed.current) setState({ error: toBehestError(thrown) });
        if (!followed.current && !(thrown instanceof Unreachable)) return;
      }
      again = window.setTimeout(follow, POLL_MS);
    }
    follow();
    document.addEventListener("visibilitychange", reload);
    return () => {
      control.abort();
      clearTimeout(again);
      document.removeEventListener("visibilitychange", reload);
    };
  }, [id, round]);
  return { data: followed.current, error, reload };
}
