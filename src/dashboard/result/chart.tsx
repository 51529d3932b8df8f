import { safeText } from "../../core/text.ts";
import { type Fields, own } from "../../core/value.ts";
import { isIdentifier, isNumber } from "./cells.ts";

const MOST = { bars: 30, columns: 4 };

/** The columns of grouped numbers: one that names each group once, and the first of the amounts beside it. */
export function chartColumns(rows: Fields[], columns: string[]): { label: string; amount: string } | undefined {
  if (rows.length < 2 || rows.length > MOST.bars || columns.length > MOST.columns) return undefined;
  const cells = (name: string) => rows.map((row) => own(row, name) ?? null);
  const isAmount = (name: string) => !isIdentifier(name) && cells(name).every((cell) => isNumber(cell) && cell >= 0);
  const [label, ...otherLabels] = columns.filter((name) => !isAmount(name));
  const amount = columns.find(isAmount);
  if (label === undefined || amount === undefined || otherLabels.length > 0) return undefined;
  return new Set(cells(label)).size === rows.length ? { label, amount } : undefined;
}

interface ChartProps {
  rows: Fields[];
  label: string;
  amount: string;
  textOf(row: Fields, column: string): string;
}

export function Chart({ rows, label, amount, textOf }: ChartProps) {
  const sizeOf = (row: Fields) => Number(own(row, amount));
  const largest = Math.max(...rows.map(sizeOf)) || 1;
  return (
    <figure class="part">
      <figcaption class="hint">{safeText(`${amount} by ${label}`)}</figcaption>
      <dl class="bars">
        {rows.map((row, at) => (
          <div key={at}>
            <dt>{safeText(textOf(row, label))}</dt>
            <dd class="meter">
              <i style={{ width: `${(100 * sizeOf(row)) / largest}%` }} />
            </dd>
            <dd class="number">{textOf(row, amount)}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}
