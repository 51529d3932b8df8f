// Builds the rows of a large table in as little memory as it can, and estimates how much that is.

import type { Fields, Value } from "./value.ts";
import { attachSpelling, isReordered, type Layout, type Spelling, setLayout } from "./written.ts";

/** What V8 takes for each of these, as measured on Node 20. */
const BYTES = {
  row: 32,
  field: 8,
  /** An object with more than `WIDE` fields is a hash table, and so are its fields that have numbers for names. */
  hashedField: 72,
  hashTable: 100,
  boxedValue: 16,
  hiddenProperties: 40,
  spellings: 56,
  spelling: 40,
};
const WIDE = 120;
const MOST_SHARED_SPELLINGS = 200_000;

function bytesOf(value: Value): number {
  if (typeof value === "string") return value.length < 2 ? 0 : BYTES.boxedValue + Math.ceil(value.length / 8) * 8;
  const isSmallInteger = typeof value === "number" && (value | 0) === value;
  return value === null || isSmallInteger ? 0 : BYTES.boxedValue;
}

/** What an object takes beyond its size if some of its fields have numbers for names. */
function numberNamesBytes(names: string[]): number {
  const count = names.filter((name) => /^\d+$/.test(name)).length;
  return count > 0 ? BYTES.hashTable + (count * BYTES.hashedField) / 2 : 0;
}

/** The least memory that a row with these columns takes. */
export function leastRowBytes(names: string[]): number {
  const fieldBytes = names.length > WIDE ? BYTES.hashedField : BYTES.field;
  return BYTES.row + names.length * fieldBytes + numberNamesBytes(names);
}

export class RowMaker {
  readonly #names: string[];
  /** Shared by all the rows, if they need one. */
  readonly #layout: Layout | undefined;
  readonly #blankRow: string;
  readonly #rowBytes: number;
  readonly #spellingsBytes: number;
  /** Cells that are written alike share one spelling. */
  readonly #spellings = new Map<string, Spelling>();
  /** About how much memory the rows so far take. */
  bytes = 0;

  constructor(layout: Layout) {
    const { names, headings } = layout;
    this.#names = names;
    // Objects that the JSON parser makes are the smallest, and can have a field called `__proto__`.
    this.#blankRow = `{${names.map((name) => `${JSON.stringify(name)}:null`)}}`;
    this.#layout = headings || isReordered(JSON.parse(this.#blankRow), names) ? layout : undefined;
    this.#rowBytes = leastRowBytes(names) + (this.#layout ? BYTES.hiddenProperties : 0);
    this.#spellingsBytes = BYTES.spellings + numberNamesBytes(names) + (this.#layout ? 0 : BYTES.hiddenProperties);
  }

  /** `texts` has the spelling of each cell that needs one. */
  make(cells: Value[], texts: (string | undefined)[] = []): Fields {
    const row: Fields = JSON.parse(this.#blankRow);
    if (this.#layout) setLayout(row, this.#layout);
    let spelled = 0;
    for (const [column, name] of this.#names.entries()) {
      const value = cells[column] ?? null;
      const text = texts[column];
      if (text === undefined) {
        row[name] = value;
        this.bytes += bytesOf(value);
      } else {
        const spelling = this.#spellingOf(value, text);
        row[name] = spelling.value as Value;
        attachSpelling(row, name, spelling);
        spelled++;
      }
    }
    this.bytes += this.#rowBytes;
    if (spelled > 0) this.bytes += this.#spellingsBytes + spelled * (spelled > 16 ? BYTES.hashedField : BYTES.field);
    return row;
  }

  #spellingOf(value: Value, text: string): Spelling {
    const shared = this.#spellings.get(text);
    if (shared && Object.is(shared.value, value)) return shared;
    const spelling = { value, text };
    if (this.#spellings.size < MOST_SHARED_SPELLINGS) this.#spellings.set(text, spelling);
    this.bytes += BYTES.spelling + bytesOf(text) + bytesOf(value);
    return spelling;
  }
}
