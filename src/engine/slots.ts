import PQueue from "p-queue";
import { milliseconds } from "../core/duration.ts";
import { type Capability, namespaceOf } from "../plan/capability.ts";

/** Holds its slot until what it returns has settled. */
type SlotWork = () => unknown;

/** The time, as a host keeps it. */
export interface Clock {
  now(): number;
  sleep(ms: number): Promise<unknown>;
}

interface LimitedSource {
  running: PQueue;
  /** Lets one call at a time wait for the rate, and then for a slot, so that a late slot cannot cause a burst. */
  rateQueue: PQueue;
  /** When the latest calls began, oldest first. */
  starts: number[];
}

/** Decides when a ready call may begin: the job's cap, and its source's own limits. A call that waits holds no slot. */
export class Slots {
  readonly #slots: PQueue;
  readonly #sources = new Map<string, LimitedSource>();
  readonly #clock: Clock;

  /** `starts` has the latest start times for each rate limit. Temporal carries it from one workflow run to the next. */
  constructor(
    concurrency: number,
    clock: Clock,
    readonly starts: Record<string, number[]> = {},
  ) {
    this.#clock = clock;
    this.#slots = new PQueue({ concurrency });
  }

  request({ id, limits }: Capability, work: SlotWork): void {
    if (limits) this.#requestWithinLimits(id, limits, work);
    else void this.#slots.add(work);
  }

  #requestWithinLimits(id: string, limits: NonNullable<Capability["limits"]>, work: SlotWork): void {
    const { concurrency = Number.POSITIVE_INFINITY, rate } = limits;
    const key = `${namespaceOf(id)} ${concurrency} ${rate?.calls} ${rate?.per}`;
    this.starts[key] ??= [];
    const source = this.#sources.get(key) ?? {
      running: new PQueue({ concurrency }),
      rateQueue: new PQueue({ concurrency: 1 }),
      starts: this.starts[key],
    };
    this.#sources.set(key, source);
    const enter = rate
      ? () => this.#runAtRate(source, rate.calls, milliseconds(rate.per), work)
      : () => this.#slots.add(work);
    // The clock may reject whatever still waits for its rate when the job ends.
    source.running.add(enter).catch(() => {});
  }

  close(): void {
    this.#slots.clear();
    for (const { running, rateQueue } of this.#sources.values()) {
      running.clear();
      rateQueue.clear();
    }
  }

  async #runAtRate({ rateQueue, starts }: LimitedSource, calls: number, per: number, work: SlotWork): Promise<void> {
    let finished: unknown;
    await rateQueue.add(async () => {
      const tooEarlyMs = starts.length < calls ? 0 : (starts[0] as number) + per - this.#clock.now();
      if (tooEarlyMs > 0) await this.#clock.sleep(Math.ceil(tooEarlyMs));
      await new Promise<void>((begun) => {
        finished = this.#slots.add(() => {
          if (starts.push(this.#clock.now()) > calls) starts.shift();
          begun();
          return work();
        });
      });
    });
    await finished;
  }
}
