// Rows as a table that sorts, filters and downloads as CSV. Only the first rows are drawn, however many there are.

import { useMemo, useState } from "preact/hooks";
import { columnsOf } from "../../core/rows.ts";
import type { Schema } from "../../core/schema.ts";
import { safeText } from "../../core/text.ts";
import { type Fields, own, toText } from "../../core/value.ts";
import { csvChunks } from "../../formats/csv-output.ts";
import { countOf } from "../../plan/preview-wording.ts";
import { download } from "../client.ts";
import { Button, SearchBox } from "../parts/controls.tsx";
import { number } from "../parts/labels.tsx";
import { Folded, usePaged } from "../parts/layout.tsx";
import { compareKeys, isNumber, showCell, sortKeyOf } from "./cells.ts";
import { Chart, chartColumns } from "./chart.tsx";

const ROWS = 50;
const COLUMNS = 40;
/** A table with more rows than this gets a box to filter them. */
const FEW_ROWS = 10;

interface Order {
  column: string;
  direction: "ascending" | "descending";
}

/** Empty cells come last in either direction. */
function sorted(rows: Fields[], { column, direction }: Order): Fields[] {
  const sign = direction === "ascending" ? 1 : -1;
  const keyed = rows.map((row) => ({ row, key: sortKeyOf(own(row, column) ?? null) }));
  keyed.sort((a, b) => Number(a.key === "") - Number(b.key === "") || sign * compareKeys(a.key, b.key));
  return keyed.map(({ row }) => row);
}

/** Pressing a heading sorts up, then down, and then gives the first order back. */
function nextOrder(column: string, order?: Order): Order | undefined {
  if (order?.column !== column) return { column, direction: "ascending" };
  return order.direction === "ascending" ? { column, direction: "descending" } : undefined;
}

/** Finds words in a row's cells, both as they are shown and as they are stored. Each row is written out only once. */
function rowMatcher(textOf: (row: Fields, column: string) => string) {
  const texts = new Map<Fields, string>();
  return (row: Fields, words: string): boolean => {
    let text = texts.get(row);
    if (text === undefined) {
      const spellings = Object.entries(row).flatMap(([column, cell]) => [textOf(row, column), toText(cell)]);
      text = spellings.join("\n").toLowerCase();
      texts.set(row, text);
    }
    return text.includes(words);
  };
}

export function RowTable({ rows, type, name }: { rows: Fields[]; type?: Schema; name: string }) {
  const [order, setOrder] = useState<Order>();
  const [search, setSearch] = useState("");
  const words = search.trim().toLowerCase();
  const columns = useMemo(() => columnsOf(rows), [rows]);
  const chart = useMemo(() => chartColumns(rows, columns), [rows, columns]);
  const ordered = useMemo(() => (order ? sorted(rows, order) : rows), [rows, order]);
  const textOf = (row: Fields, column: string) =>
    showCell(own(row, column) ?? null, column, own(type?.properties, column));
  const hasWords = useMemo(() => rowMatcher(textOf), [rows, type]);
  const kept = useMemo(
    () => (words ? ordered.filter((row) => hasWords(row, words)) : ordered),
    [ordered, words, hasWords],
  );
  const { shown, more } = usePaged(kept, ROWS);
  const shownColumns = columns.slice(0, COLUMNS);

  const numeric = new Set(shownColumns.filter((column) => shown.every((row) => isNumber(own(row, column) ?? 0))));
  const classOf = (column: string) => (numeric.has(column) ? "number" : undefined);
  const save = () => download(`${name}.csv`, new Blob([...csvChunks(kept)], { type: "text/csv" }));
  return (
    <div class="part">
      {chart && kept.length > 0 && <Chart rows={kept} {...chart} textOf={textOf} />}
      <div class="actions">
        {rows.length > FEW_ROWS && <SearchBox label="Filter the rows" text={search} onInput={setSearch} />}
        <span class="hint">
          {words && `${number(kept.length)} of `}
          {countOf(rows.length, "row")}
          {columns.length > COLUMNS && `, and the first ${COLUMNS} of ${number(columns.length)} columns`}
        </span>
        <Button class="link" onClick={save}>
          Download as CSV
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="rows" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {shownColumns.map((column) => (
                <th
                  key={column}
                  class={classOf(column)}
                  aria-sort={order?.column === column ? order.direction : undefined}
                >
                  <button type="button" class="link" onClick={() => setOrder(nextOrder(column, order))}>
                    {safeText(column)}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, at) => (
              <tr key={at}>
                {shownColumns.map((column) => (
                  <td key={column} class={classOf(column)}>
                    <div>
                      <Folded text={textOf(row, column)} after={300} />
                    </div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {more}
      </div>
    </div>
  );
}
