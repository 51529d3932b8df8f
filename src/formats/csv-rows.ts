// Splits the text of a table into rows of cells. Each cell is exactly what was written, line ends included, and rows
// may end in LF, CRLF or CR within one file.

import { CallFailure } from "../core/call-failure.ts";

const QUOTE = 34;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const SPACE = 32;

/** No table that `data.read` takes is longer than this, so a quote that is open for longer is a stray one. */
const LONGEST_QUOTED = 40e6;

/** A text, or a function that gives it from the top in blocks that each end with a line. */
export type TextSource = string | (() => Iterable<string>);

export const blocksOf = (text: TextSource): Iterable<string> => (typeof text === "string" ? [text] : text());

export interface Dialect {
  /** One character, or "" for a table of one column. */
  separator: string;
  /** The file has a space after each separator, so a quote may open after spaces. */
  isPadded?: boolean;
}

export interface Row {
  /** As a spreadsheet counts rows: from 1, with the empty ones. */
  number: number;
  cells: string[];
  /** Nothing at all is on its line, not even a separator or an empty pair of quotes. */
  isBlankLine: boolean;
  /** It has a quote that was taken as text, although it could also have enclosed a cell that holds tabs. */
  hasDoubtfulQuote: boolean;
}

export const refusal = (cause: string, suggestion: string) => new CallFailure(`${cause}.`, { suggestion });

export const isFilled = (cell: string | undefined): boolean => Boolean(cell?.trim());
export const isEmptyRow = ({ cells }: Row): boolean => !cells.some(isFilled);
/** How many cells a row has, up to its last filled one. */
export const filledWidth = ({ cells }: Row): number => cells.findLastIndex(isFilled) + 1;

class RowReader {
  readonly #blocks: Iterator<string>;
  /** The block that is being read, with those after it that a quoted cell runs into. */
  #text = "";
  #hasGrown = false;
  readonly #separator: string;
  readonly #separatorCode: number;
  readonly #isPadded: boolean;
  #at = 0;
  #number = 0;
  /** The most cells that any row so far has had. */
  #width = 0;
  /** A cell so far has shown that this file's writer quotes cells, as Excel does. */
  #quotesCells = false;
  #hasDoubtfulQuote = false;

  constructor(blocks: Iterator<string>, { separator, isPadded = false }: Dialect) {
    this.#blocks = blocks;
    this.#separator = separator;
    this.#separatorCode = separator ? separator.charCodeAt(0) : LINE_FEED;
    this.#isPadded = isPadded;
  }

  next(): Row | undefined {
    while (this.#hasGrown || this.#at >= this.#text.length) {
      this.#text = this.#text.slice(this.#at);
      this.#at = 0;
      if (this.#text === "" && !this.#grow()) return undefined;
      this.#hasGrown = false;
    }
    const start = this.#at;
    this.#number++;
    this.#hasDoubtfulQuote = false;
    const cells = [this.#cell(0)];
    while (this.#separator && this.#text.charCodeAt(this.#at) === this.#separatorCode) {
      this.#at++;
      cells.push(this.#cell(cells.length));
    }
    const text = this.#text;
    const isBlankLine = this.#at === start;
    const isCrlf = text.charCodeAt(this.#at) === CARRIAGE_RETURN && text.charCodeAt(this.#at + 1) === LINE_FEED;
    this.#at += isCrlf ? 2 : 1;
    this.#width = Math.max(this.#width, cells.length);
    return { number: this.#number, cells, isBlankLine, hasDoubtfulQuote: this.#hasDoubtfulQuote };
  }

  /** Adds the next block to the text, and says whether there was one. */
  #grow(): boolean {
    const { done, value } = this.#blocks.next();
    if (done) return false;
    this.#text += value;
    this.#hasGrown = true;
    return true;
  }

  /** The first quote at or after `from`, in this block or a later one, or -1. */
  #findQuote(from: number): number {
    for (let searched = from; searched - from < LONGEST_QUOTED; ) {
      const found = this.#text.indexOf('"', searched);
      searched = this.#text.length;
      if (found >= 0 || !this.#grow()) return found;
    }
    return -1;
  }

  #endsCell(at: number): boolean {
    const code = this.#text.charCodeAt(at);
    return code === this.#separatorCode || code === LINE_FEED || code === CARRIAGE_RETURN || at >= this.#text.length;
  }

  #skipSpaces(from: number): number {
    let at = from;
    while (this.#text.charCodeAt(at) === SPACE && !this.#endsCell(at)) at++;
    return at;
  }

  #cell(column: number): string {
    const start = this.#at;
    const opening = this.#isPadded ? this.#skipSpaces(start) : start;
    const quoted = this.#text.charCodeAt(opening) === QUOTE ? this.#quotedCell(opening, column) : undefined;
    if (quoted !== undefined) return quoted;
    let end = start;
    while (!this.#endsCell(end)) end++;
    this.#at = end;
    return this.#text.slice(start, end);
  }

  /** The cell that the quote at `opening` encloses, or nothing if that quote is only part of the cell's text. */
  #quotedCell(opening: number, column: number): string | undefined {
    const isTabbed = this.#separator === "\t";
    let closing = this.#findQuote(opening + 1);
    while (closing >= 0 && this.#text.charCodeAt(closing + 1) === QUOTE) closing = this.#findQuote(closing + 2);
    const end = isTabbed ? closing + 1 : this.#skipSpaces(closing + 1);
    if (closing < 0 || !this.#endsCell(end)) {
      // Most programs that write tabs never quote, so there a cell can be `"Heroes" live`.
      if (isTabbed) return undefined;
      throw refusal(`Row ${this.#number} has a stray quote`, 'Close it, and write a quote in a cell as "".');
    }
    const content = this.#text.slice(opening + 1, closing);
    const holdsQuote = content.includes('"');
    if (isTabbed && !this.#quotesCells) {
      if (!holdsQuote && this.#spansWholeRows(content, column, end)) {
        this.#hasDoubtfulQuote = true;
        return undefined;
      }
      this.#quotesCells = this.#number === 1 || /[\t\r\n]/.test(content);
    }
    this.#at = end;
    return holdsQuote ? content.replaceAll('""', '"') : content;
  }

  /** Whether the lines between two quotes, such as two inch marks, are each a full row if the quotes are mere text. */
  #spansWholeRows(content: string, column: number, end: number): boolean {
    if (!content.includes("\t")) return false;
    const lineEnd = /[\r\n]|$/g;
    lineEnd.lastIndex = end;
    const rest = this.#text.slice(end, lineEnd.exec(this.#text)?.index);
    const opensAnotherCell = /\t"[^\t]/.test(rest);
    if (opensAnotherCell) return false;
    const lines = ("\t".repeat(column) + content + rest).split(/[\r\n]+/);
    const startsFilled = lines.slice(1).every((line) => !line.startsWith("\t"));
    return startsFilled && lines.every((line) => line.split("\t").length === this.#width);
  }
}

/** The rows are made one at a time, so that going through a large table takes no memory. */
export function* readRows(text: TextSource, dialect: Dialect): Generator<Row> {
  const blocks = blocksOf(text)[Symbol.iterator]();
  const reader = new RowReader(blocks, dialect);
  try {
    for (let row = reader.next(); row; row = reader.next()) yield row;
  } finally {
    blocks.return?.();
  }
}
