import { highest, inOrder, type Scores } from "./scores.ts";

/** One thing that a request asks for: a word, a clause, its meaning, or a value that a chosen tool needs. */
export interface Aspect {
  scores: Scores;
  /** How much of its worth is gone once the capability that serves it best has been chosen, from 0 to 1. */
  fades: number;
}

/**
 * Chooses capabilities one at a time. What those already chosen serve counts for less, so the first results cover the
 * whole of a request, and are not ten ways to do its most striking part.
 */
export class Selection {
  readonly #aspects: (Aspect & { top: number; left: number })[] = [];
  readonly #totals: Scores = new Map();
  readonly #taken = new Set<number>();

  add({ scores, fades }: Aspect): void {
    this.#aspects.push({ scores, fades, top: highest(scores), left: 1 });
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

  /** Lowers the worth of whatever this capability serves. */
  serve(key: number): void {
    for (const aspect of this.#aspects) {
      const score = aspect.scores.get(key);
      if (!score || !aspect.fades) continue;
      const loss = (aspect.left * aspect.fades * score) / aspect.top;
      aspect.left -= loss;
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
