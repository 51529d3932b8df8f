// Reads a request as a chore. Every word has to be part of a wording, and the wordings have to come in this order:
//
//   delete  |  all hidden  |  files  |  under logs  older than a week
//   find    |  the .txt    |  files  |  in docs                        |  and move them  |  to backup
//   opening    adjectives     noun      qualifiers                        sequel            complement, closings

import { toJson } from "../../../core/value.ts";
import type { ParseContext } from "../reading.ts";
import type { Token } from "../tokens.ts";
import { CLOSINGS, COMPLEMENTS, COURTESY, OPENINGS, SEQUELS } from "./actions.ts";
import { type Chore, hasFilters } from "./chore.ts";
import { ADJECTIVES, ADVERBS, EXCEPTIONS, HOLDING, NOUNS, PLACES, QUALIFIERS, WITH_SUBFOLDERS } from "./selections.ts";
import { toPhrase, type Wording, wording } from "./wording.ts";

type Stage = "start" | "opened" | "named" | "excepted" | "completed" | "closed";

/** The wordings that can come next, and the stage that they lead to. `before` prepares the chore, or rules the move out. */
interface Move {
  wordings: Wording[];
  to: Stage;
  before?: (chore: Chore) => Chore | undefined;
}

const MOST_WORDS = 16;

/** Only a request that has just found its files can go on to do something with them. */
const ifOnlyFound = (chore: Chore) => (chore.action === undefined ? chore : undefined);

/** In "the files under src except a.txt in docs", the second place belongs to the exception. */
const ifNotPlaced = (chore: Chore) => (chore.path === undefined ? chore : undefined);

/** The folders are then found by way of the files, so they can have no condition of their own. */
function toTheirFiles({ type, ...chore }: Chore): Chore | undefined {
  const isPlain = type === "folder" && !hasFilters(chore) && !chore.action && !chore.sort && !chore.isSingular;
  return isPlain ? { ...chore, action: "parents" } : undefined;
}

const ENDINGS: Move[] = [
  { wordings: SEQUELS, to: "closed", before: ifOnlyFound },
  { wordings: COMPLEMENTS, to: "completed" },
  { wordings: CLOSINGS, to: "closed" },
];

const MOVES: Record<Stage, Move[]> = {
  start: [
    { wordings: [COURTESY], to: "start" },
    { wordings: OPENINGS, to: "opened" },
    { wordings: [wording("files", { type: "file" })], to: "named" },
  ],
  opened: [
    { wordings: ADJECTIVES, to: "opened" },
    { wordings: NOUNS, to: "named" },
  ],
  named: [
    { wordings: [...QUALIFIERS, wording("are there|there are|exist")], to: "named" },
    { wordings: [HOLDING], to: "opened", before: toTheirFiles },
    { wordings: [WITH_SUBFOLDERS], to: "named", before: (chore) => (chore.path ? chore : undefined) },
    { wordings: EXCEPTIONS, to: "excepted" },
    ...ENDINGS,
  ],
  excepted: [
    { wordings: PLACES, to: "excepted", before: ifNotPlaced },
    { wordings: EXCEPTIONS, to: "excepted" },
    ...ENDINGS,
  ],
  completed: [{ wordings: CLOSINGS, to: "completed" }],
  closed: ENDINGS,
};

/** Both sets of fields, or nothing if they disagree. */
function merge(chore: Chore, more: Chore): Chore | undefined {
  const given = Object.entries(more).filter(([, value]) => value !== undefined);
  const agrees = ([name, value]: [string, unknown]) => (chore[name as keyof Chore] ?? value) === value;
  return given.every(agrees) ? { ...chore, ...Object.fromEntries(given) } : undefined;
}

/** Every chore that accounts for all the words. */
export function choresIn(words: Token[], parsing: ParseContext): Chore[] {
  const found: Chore[] = [];
  const seen = new Set<string>();

  function readFrom(at: number, stage: Stage, chore: Chore): void {
    const key = toJson([at, stage, String(chore.depth), Object.entries(chore).sort()]);
    if (seen.has(key)) return;
    seen.add(key);
    parsing.countTry();
    if (at === words.length && chore.type) found.push(chore);
    for (const { wordings, to, before } of [...MOVES[stage], { wordings: ADVERBS, to: stage } as Move]) {
      const base = before ? before(chore) : chore;
      for (let end = at + 1; base && end <= Math.min(words.length, at + MOST_WORDS); end++) {
        const phrase = toPhrase(words.slice(at, end));
        for (const read of wordings) {
          const meaning = read(phrase, parsing);
          const next = meaning && merge(base, meaning);
          if (next) readFrom(end, to, next);
        }
      }
    }
  }

  readFrom(0, "start", {});
  return found;
}
