// How a value was written in the file that it came from, where JavaScript would forget it: the order of keys such as
// "2025" and "2024", and the spelling of a number such as 1.50. It hangs on the list or object as hidden properties, so
// values stay plain JSON for all other code. The JSON and CSV writers use it to write back what was read.

/** The fields of an object, or the columns of a table that has no rows, in the order in which they were written. */
export interface Layout {
  names: string[];
  /** A table's header cells, if they are not just the names. Any beyond the names head columns that are empty. */
  headings?: string[];
  /** It was one of the documents of a YAML file, or is the list of them. */
  isDocument?: boolean;
}

/** The text counts only while the field still has this value. */
export interface Spelling {
  value: unknown;
  text: string;
}

const LAYOUT = Symbol("layout");
const SPELLINGS = Symbol("spellings");

type Holder = { [key: string]: unknown; [LAYOUT]?: Layout; [SPELLINGS]?: Record<string, Spelling> };

/** Most processes never record anything, and need not search their values for it. */
let isInUse = false;

function hide(holder: object, key: symbol, value: unknown): void {
  isInUse = true;
  Object.defineProperty(holder, key, { value, configurable: true });
}

export const layoutOf = (holder: object): Layout | undefined => (holder as Holder)[LAYOUT];

export const setLayout = (holder: object, layout: Layout): void => hide(holder, LAYOUT, layout);

/** Whether an object needs a layout to have its names in this order. JavaScript puts whole numbers first. */
export const isReordered = (fields: object, names: string[]): boolean =>
  Object.keys(fields).some((name, index) => name !== names[index]);

/** As `Object.keys`, but in the order in which the fields were written. */
export function namesOf(fields: object): string[] {
  const present = Object.keys(fields);
  const written = layoutOf(fields)?.names.filter((name) => Object.hasOwn(fields, name));
  if (!written) return present;
  return written.length === present.length ? written : [...new Set([...written, ...present])];
}

/** The text that a field or an item was read from, if that is not how its value is usually written. */
export function spellingOf(holder: object, key: string | number): string | undefined {
  const spelling = (holder as Holder)[SPELLINGS]?.[key];
  return spelling && Object.is(spelling.value, (holder as Holder)[key]) ? spelling.text : undefined;
}

export function attachSpelling(holder: object, key: string | number, spelling: Spelling): void {
  const spellings = (holder as Holder)[SPELLINGS] ?? {};
  if (!(SPELLINGS in holder)) hide(holder, SPELLINGS, spellings);
  // Assigning to `__proto__` would not make a field.
  if (key === "__proto__")
    Object.defineProperty(spellings, key, { value: spelling, enumerable: true, configurable: true });
  else spellings[key] = spelling;
}

/** Records the text that a field or an item, which already has its value, was read from. */
export const setSpelling = (holder: object, key: string | number, text: string): void =>
  attachSpelling(holder, key, { value: (holder as Holder)[key], text });

/** Each key that has a spelling, with that spelling. */
export function spellingsOf(holder: object): [key: string, text: string][] {
  const found: [string, string][] = [];
  for (const key in (holder as Holder)[SPELLINGS]) {
    const text = spellingOf(holder, key);
    if (text !== undefined) found.push([key, text]);
  }
  return found;
}

export const isWritten = (holder: object): boolean => LAYOUT in holder || SPELLINGS in holder;

/** Whether anything in a value has a layout or a spelling. */
export function holdsWritten(value: unknown): boolean {
  if (!isInUse || typeof value !== "object" || value === null) return false;
  return isWritten(value) || (Array.isArray(value) ? value : Object.values(value)).some(holdsWritten);
}

/** Gives a copy of a list or an object the original's layout, and the spellings of the values that are unchanged. */
export function keepWritten<Copy extends object>(original: object, copy: Copy): Copy {
  const { [LAYOUT]: layout, [SPELLINGS]: spellings } = original as Holder;
  if (layout) setLayout(copy, layout);
  if (spellings) hide(copy, SPELLINGS, spellings);
  return copy;
}

/** As `keepWritten`, for a copy in which `change` was applied to every name and text, as masking does. */
export function mapWritten<Copy extends object>(original: object, copy: Copy, change: (text: string) => string): Copy {
  if (!isWritten(original)) return copy;
  const layout = layoutOf(original);
  const changeAll = (texts: string[]) => texts.map((text) => change(text));
  if (layout)
    setLayout(copy, {
      ...layout,
      names: changeAll(layout.names),
      headings: layout.headings && changeAll(layout.headings),
    });
  for (const [key, text] of spellingsOf(original)) {
    setSpelling(copy, Array.isArray(copy) ? key : change(key), change(text));
  }
  return copy;
}

/** A field of a new object. If it was taken from another object, that is `from`, where its name was `key`. */
export type FieldEntry<T> = [name: string, value: T, from?: object, key?: string];

/** The fields of an object, in their written order, ready for `fieldsFrom`. */
export const entriesOf = <T>(fields: Record<string, T>): FieldEntry<T>[] =>
  namesOf(fields).map((name) => [name, fields[name] as T, fields]);

/** As `Object.fromEntries`, but fields that are taken from other objects stay as they were written there. */
export function fieldsFrom<T>(entries: FieldEntry<T>[]): Record<string, T> {
  const fields: Record<string, T> = Object.fromEntries(entries);
  if (!isInUse) return fields;
  const headings = new Map<string, string>();
  let hasLayout = false;
  for (const [name, value, from, key = name] of entries) {
    if (!from) continue;
    const isUnchanged = Object.is(fields[name], value) && Object.is((from as Holder)[key], value);
    const text = isUnchanged ? spellingOf(from, key) : undefined;
    if (text !== undefined) setSpelling(fields, name, text);

    const layout = layoutOf(from);
    const heading = key === name ? layout?.headings?.[layout.names.indexOf(name)] : undefined;
    if (heading !== undefined) headings.set(name, heading);
    if (layout) hasLayout = true;
  }
  if (!hasLayout) return fields;
  const names = [...new Set(entries.map(([name]) => name))];
  const layout: Layout = { names };
  if (headings.size > 0) layout.headings = names.map((name) => headings.get(name) ?? name);
  // A few fields that are picked from a document are a row, and not that document any more.
  const isWhole = entries.some(
    ([, , from]) => from && layoutOf(from)?.isDocument && namesOf(from).length <= names.length,
  );
  if (isWhole) layout.isDocument = true;
  setLayout(fields, layout);
  return fields;
}
