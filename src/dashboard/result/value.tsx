// Any result, for a person: rows as a table, fields as a list, and text as it is.

import { useMemo } from "preact/hooks";
import { isBlob } from "../../core/blob.ts";
import { asRows } from "../../core/rows.ts";
import type { Schema } from "../../core/schema.ts";
import { safeText } from "../../core/text.ts";
import { type Fields, isFields, own, type Value } from "../../core/value.ts";
import { entriesOf } from "../../core/written.ts";
import { showSize } from "../../plan/preview-wording.ts";
import { Folded, usePaged } from "../parts/layout.tsx";
import { showCell } from "./cells.ts";
import { RowTable } from "./table.tsx";
import { Text } from "./text.tsx";

/** Fields that lie deeper than this are written as JSON, as each level takes some of the width. */
const DEEPEST = 2;

interface ValueProps<T = Value> {
  value: T;
  type?: Schema;
  /** Names the value, and the file that a table of it is downloaded as. */
  name: string;
  depth?: number;
}

function List({ value, type, name }: ValueProps<Value[]>) {
  const rows = useMemo(() => asRows(value), [value]);
  return rows.length === 0 ? <p class="muted">None</p> : <RowTable rows={rows} type={type?.items} name={name} />;
}

function FieldList({ value, type, depth = 0 }: ValueProps<Fields>) {
  const entries = useMemo(() => entriesOf(value), [value]);
  const { shown, more } = usePaged(entries, 50);
  if (entries.length === 0) return <p class="muted">No fields</p>;
  return (
    <>
      <dl class="values fields">
        {shown.map(([name, field]) => (
          <div key={name}>
            <dt>{safeText(name)}</dt>
            <dd>
              <ValueView value={field} type={own(type?.properties, name)} name={name} depth={depth + 1} />
            </dd>
          </div>
        ))}
      </dl>
      {more}
    </>
  );
}

export function ValueView({ value, type, name, depth = 0 }: ValueProps) {
  if (value === null) return <p class="muted">No value</p>;
  if (isBlob(value)) return <p class="muted">{showSize(value.bytes)}, too large to show here</p>;
  if (typeof value === "string" && (depth === 0 || value.includes("\n"))) return <Text text={value} />;
  if (depth <= DEEPEST) {
    const isShortList =
      Array.isArray(value) && depth > 0 && value.length > 0 && value.length <= 10 && !value.some(isFields);
    if (Array.isArray(value) && !isShortList) return <List value={value} type={type} name={name} />;
    if (isFields(value)) return <FieldList value={value} type={type} name={name} depth={depth} />;
  }
  return (
    <p class={depth === 0 ? "headline" : undefined}>
      <Folded text={showCell(value, name, type)} after={600} />
    </p>
  );
}
