import type { Fields } from "../../core/value.ts";
import type { Session } from "../../drivers/session.ts";
import type { CallForecast } from "../../plan/preview.ts";
import { pace } from "../files/pace.ts";
import { jobToUndo } from "./access.ts";
import type { KeepForecast } from "./bounds.ts";
import { Rehearsal } from "./rehearsal.ts";
import { listReasons, type Remainder, selectChanges } from "./selection.ts";
import { UndoStore } from "./store.ts";

/** What the steps of a reverse plan would do, asked in running order. It gives no diffs: the copies are never shown. */
export class UndoForecast {
  readonly #session: Session;
  readonly #keeping: KeepForecast;
  readonly #store: UndoStore;
  readonly #rehearsal: Rehearsal;

  constructor(session: Session, keeping: KeepForecast) {
    this.#session = session;
    this.#keeping = keeping;
    this.#store = new UndoStore(session.home);
    this.#rehearsal = new Rehearsal(session);
  }

  async forecast(args: Fields, signal: AbortSignal): Promise<CallForecast> {
    const { id } = jobToUndo(this.#session, String(args.job));
    const displacedBefore = this.#rehearsal.displacedBytes;
    const selected = selectChanges(this.#store, id, String(args.changes));
    const blocked: Remainder[] = [];
    for (const { step, entry } of selected) {
      await pace(signal);
      const obstacle = await this.#rehearsal.reverse(entry);
      if (obstacle) blocked.push({ step, reason: obstacle.reason });
    }
    const changes = this.#rehearsal.takeChanges();
    if (blocked.length > 0) return { problem: `Later work blocks it: ${listReasons(blocked)}.` };
    const irreversible = this.#keeping.wouldKeep(this.#rehearsal.displacedBytes - displacedBefore);
    const isGit = selected.some(({ entry }) => entry.change.kind === "git");
    return { ...(!isGit && { changes }), ...(irreversible && { irreversible }) };
  }
}
