// JSON for behest's own records, such as a job's events. JSON cannot say that a table's cell was written `1.234,5`, or
// what the columns of a table with no rows are. A record that holds such a value gets one more field, which says it.

import { numberLiteralOf } from "./json.ts";
import { type Fields, own, parseJson, toJson } from "./value.ts";
import { holdsWritten, type Layout, layoutOf, setLayout, setSpelling, spellingsOf } from "./written.ts";

/** What JSON leaves out of one list or object, and of those inside it. */
interface Note {
  /** Its place in `Notes.layouts`. */
  layout?: number;
  spellings?: [key: string, text: string][];
  inside?: [key: string, note: Note][];
}

interface Notes extends Note {
  /** Each is given once, since all the rows of a table have the same. */
  layouts: Layout[];
}

/** `layouts` collects the JSON of each layout, with its number. */
function noteOf(value: unknown, layouts: Map<string, number>): Note | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const note: Note = {};
  const layout = layoutOf(value);
  // JSON itself keeps the order of an object's fields.
  if (layout && (layout.headings || layout.isDocument || Array.isArray(value))) {
    const json = toJson(layout);
    note.layout = layouts.get(json) ?? layouts.size;
    layouts.set(json, note.layout);
  }
  const spellings = spellingsOf(value).filter(([key]) => numberLiteralOf(value, key) === undefined);
  if (spellings.length > 0) note.spellings = spellings;
  // The entries of a list of millions would take several times the list's own memory.
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const inner = noteOf((value as Fields)[key], layouts);
    if (!inner) continue;
    note.inside ??= [];
    note.inside.push([String(key), inner]);
  }
  return Object.keys(note).length > 0 ? note : undefined;
}

function applyNote(value: unknown, { layout, spellings = [], inside = [] }: Note, layouts: Layout[]): void {
  // An old job's output may have been erased since.
  if (typeof value !== "object" || value === null) return;
  if (layout !== undefined) setLayout(value, layouts[layout] as Layout);
  for (const [key, text] of spellings) setSpelling(value, key, text);
  for (const [key, note] of inside) applyNote(own(value as Fields, key), note, layouts);
}

/** The record with all that `toJson` would lose of it in the field `$written`, or the record itself if that is nothing. */
export function withNotes<T extends object>(record: T): T {
  const layouts = new Map<string, number>();
  const note = holdsWritten(record) ? noteOf(record, layouts) : undefined;
  if (!note) return record;
  return { ...record, $written: { ...note, layouts: Array.from(layouts.keys(), (json) => parseJson(json)) } };
}

/** `record` is an object of behest's own, with the user's values inside it. */
export const toStoredJson = (record: object): string => toJson(withNotes(record));

export function parseStoredJson<T extends object>(text: string): T {
  const parsed = parseJson<T & { $written?: Notes }>(text);
  if (!parsed.$written) return parsed;
  const { $written: notes, ...record } = parsed;
  applyNote(record, notes, notes.layouts);
  return record as T;
}
