import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { type Capability, namespaceOf } from "../plan/capability.ts";
import { milliseconds } from "../plan/duration.ts";

/** Holds its slot until what it returns has settled. */
type Work = () => unknown;

interface Source {
  running: PQueue;
  /** Lets one call at a time wait for the rate, and then for a slot, so that a late slot cannot cause a burst. */
  turnstile: PQueue;
  /** When the latest calls began, oldest first. */
  starts: number[];
}

/** Decides when a ready call may begin: the job's cap, and its source's own limits. A call that waits holds no slot. */
export class Slots {
  readonly #slots: PQueue;
  readonly #sources = new Map<string, Source>();
  #closing: AbortController | undefined;

  constructor(concurrency: number) {
    this.#slots = new PQueue({ concurrency });
  }

  request({ id, limits }: Capability, work: Work): void {
    if (limits) this.#limited(id, limits, work);
    else void this.#slots.add(work);
  }

  #limited(id: string, limits: NonNullable<Capability["limits"]>, work: Work): void {
    const { concurrency = Number.POSITIVE_INFINITY, rate } = limits;
    const key = `${namespaceOf(id)} ${concurrency} ${rate?.calls} ${rate?.per}`;
    const source = this.#sources.get(key) ?? {
      running: new PQueue({ concurrency }),
      turnstile: new PQueue({ concurrency: 1 }),
      starts: [],
    };
    this.#sources.set(key, source);
    const enter = rate
      ? () => this.#paced(source, rate.calls, milliseconds(rate.per), work)
      : () => this.#slots.add(work);
    // Closing rejects whatever waits for its rate.
    source.running.add(enter).catch(() => {});
  }

  close(): void {
    this.#slots.clear();
    for (const { running, turnstile } of this.#sources.values()) {
      running.clear();
      turnstile.clear();
    }
    this.#closing?.abort();
  }

  async #paced({ turnstile, starts }: Source, calls: number, per: number, work: Work): Promise<void> {
    let finished: unknown;
    await turnstile.add(async () => {
      this.#closing ??= new AbortController();
      const due = starts.length < calls ? 0 : (starts.shift() as number) + per;
      if (due > performance.now())
        await sleep(Math.ceil(due - performance.now()), null, { signal: this.#closing.signal });
      await new Promise<void>((begun) => {
        finished = this.#slots.add(() => {
          starts.push(performance.now());
          begun();
          return work();
        });
      });
    });
    await finished;
  }
}
