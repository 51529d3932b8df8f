import { highest, inOrder, type Scores } from "./scores.ts";

/** One thing that a request asks for: a word, a clause, its meaning, or a value that a chosen tool needs. */
export interface Aspect {
  scores: Scores;
  /** The share of its weight, from 0 to 1, that it loses once its best match has been chosen. */
  decay: number;
}

/**
 * Chooses capabilities one at a time. An aspect counts for less once a chosen capability covers it, so the first
 * results cover the whole request and are not ten ways to do one part of it.
 */
export class Selection {
  readonly #aspects: (Aspect & { top: number; remaining: number })[] = [];
  readonly #totals: Scores = new Map();
  readonly #taken = new Set<number>();

  add({ scores, decay }: Aspect): void {
    this.#aspects.push({ scores, decay, top: highest(scores), remaining: 1 });
    this.#shift(scores, 1);
  }

  /** Takes out the best of those that remain. */
  take(): { key: number; score: number } | undefined {
    const best = { key: -1, score: 0 };
    this.#totals.forEach((score, key) => {
      if (score <= best.score) return;
      best.key = key;
      best.score = score;
    });
    this.#taken.add(best.key);
    return this.#totals.delete(best.key) ? best : undefined;
  }

  /** Lowers the weight of each aspect that this capability covers. */
  discount(key: number): void {
    for (const aspect of this.#aspects) {
      const score = aspect.scores.get(key);
      if (!score || !aspect.decay) continue;
      const loss = (aspect.remaining * aspect.decay * score) / aspect.top;
      aspect.remaining -= loss;
      this.#shift(aspect.scores, -loss);
    }
  }

  /** Those that remain, best first. */
  rest(): { key: number; score: number }[] {
    return inOrder(this.#totals).filter(({ score }) => score > 0);
  }

  #shift(scores: Scores, factor: number): void {
    scores.forEach((score, key) => {
      if (!this.#taken.has(key)) this.#totals.set(key, (this.#totals.get(key) ?? 0) + factor * score);
    });
  }
}
