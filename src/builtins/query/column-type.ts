// Finds the SQL type that holds all of a column's values, and gives each of them back unchanged.

import { isFields, type Value } from "../../core/value.ts";
import { namesOf } from "../../core/written.ts";
import { type Column, type DateType, quoteName } from "./table.ts";

/** A number holds any decimal of this many digits. */
export const MOST_EXACT_DIGITS = 15;
/** With more decimals than this, a number is a measurement, and products of exact ones would soon overflow. */
export const MOST_EXACT_DECIMALS = 6;
/** An object with more keys than this is a map, whose keys are data. */
const MOST_FIELDS = 200;
const SAMPLE = { cells: 100, characters: 100 };

/** The spare digits keep DuckDB from overflowing in a product, and from dropping decimals beside another type. */
export const exactType = (scale: number): string => `DECIMAL(28, ${scale})`;

const ISO_DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;
const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;
/** A column with 01234 in it holds codes, which are sorted as text. */
const CODE = /^0\d+$/;
const DATE_TYPES: DateType[] = ["DATE", "TIMESTAMP", "TIMESTAMPTZ"];

type Kind = "boolean" | "number" | "text" | "list" | "object";

/** What the values of one column have in common. They are added one at a time, so that they need not be kept. */
export class ColumnType {
  readonly #kinds = new Set<Kind>();
  #largest = 0;
  #scale = 0;
  #hasBigInteger = false;
  #hasFilledText = false;
  /** How many values are numbers or spell one, less how many are other text. */
  #numbersAhead = 0;
  #hasCode = false;
  /** An index into `DATE_TYPES`, or past its end once a text is no date. */
  #dateRank = 0;
  readonly #zones = new Set<string>();
  readonly #sample: string[] = [];
  #item: ColumnType | undefined;
  readonly #fields = new Map<string, ColumnType>();

  add(value: Value | undefined): void {
    if (typeof value === "string") this.#addText(value);
    else if (typeof value === "number" || typeof value === "bigint") this.#addNumber(value);
    else if (typeof value === "boolean") this.#kinds.add("boolean");
    else if (Array.isArray(value)) {
      this.#kinds.add("list");
      this.#item ??= new ColumnType();
      for (const item of value) this.#item.add(item);
    } else if (isFields(value)) {
      this.#kinds.add("object");
      for (const name of namesOf(value)) {
        if (this.#fields.size > MOST_FIELDS) return;
        if (!this.#fields.has(name)) this.#fields.set(name, new ColumnType());
        this.#fields.get(name)?.add(value[name]);
      }
    }
  }

  #addText(text: string): void {
    this.#kinds.add("text");
    if (text === "") return;
    this.#hasFilledText = true;
    this.#numbersAhead += PLAIN_NUMBER.test(text) ? 1 : -1;
    this.#hasCode ||= CODE.test(text);
    if (this.#sample.length < SAMPLE.cells) this.#sample.push(text.slice(0, SAMPLE.characters));
    if (this.#dateRank === DATE_TYPES.length) return;
    const [date, time, zone] = ISO_DATE.exec(text) ?? [];
    if (zone) this.#zones.add(zone);
    const rank = date ? Number(Boolean(time)) + Number(Boolean(zone)) : DATE_TYPES.length;
    this.#dateRank = Math.max(this.#dateRank, rank);
  }

  #addNumber(value: number | bigint): void {
    this.#kinds.add("number");
    this.#numbersAhead++;
    const number = Number(value);
    this.#largest = Math.max(this.#largest, Math.abs(number));
    if (typeof value === "bigint") this.#hasBigInteger = true;
    const fitsScale = () => Math.round(number * 10 ** this.#scale) / 10 ** this.#scale === number;
    while (!Number.isInteger(number) && this.#scale <= MOST_EXACT_DECIMALS && !fitsScale()) this.#scale++;
  }

  get #isExactDecimal(): boolean {
    const fits = this.#scale <= MOST_EXACT_DECIMALS && this.#largest < 10 ** (MOST_EXACT_DIGITS - this.#scale);
    return this.#scale > 0 && fits;
  }

  get #numberType(): string {
    if (this.#isExactDecimal) return exactType(this.#scale);
    if (!this.#hasBigInteger)
      return this.#scale === 0 && this.#largest <= Number.MAX_SAFE_INTEGER ? "BIGINT" : "DOUBLE";
    // No type of number holds both these integers and fractions, or integers of any length.
    if (this.#scale > 0 || this.#largest >= 2 ** 127) return "JSON";
    return this.#largest < 2 ** 63 ? "BIGINT" : "HUGEINT";
  }

  get #objectType(): string {
    const names = [...this.#fields.keys()];
    const distinct = new Set(names.map((name) => name.toLowerCase()));
    const isRecord =
      names.length > 0 && names.length <= MOST_FIELDS && distinct.size === names.length && !distinct.has("");
    if (!isRecord) return "JSON";
    return `STRUCT(${[...this.#fields].map(([name, field]) => `${quoteName(name)} ${field.sqlType}`).join(", ")})`;
  }

  /** JSON is the type of values that share no other. */
  get sqlType(): string {
    if (this.#kinds.size > 1) return "JSON";
    if (this.#kinds.has("number")) return this.#numberType;
    if (this.#kinds.has("object")) return this.#objectType;
    if (this.#item) return `${this.#item.sqlType}[]`;
    return this.#kinds.has("boolean") ? "BOOLEAN" : "VARCHAR";
  }

  /** `sql` reads the values as `sqlType`. */
  toColumn(name: string, sql: string): Column {
    const kinds = this.#kinds;
    if (kinds.size === 0) return { name, sql: "NULL" };
    const type = this.sqlType;
    const isMostlyNumbers = this.#numbersAhead > 0 && !this.#hasCode;
    const dateType = this.#hasFilledText ? DATE_TYPES[this.#dateRank] : undefined;
    if (type === "VARCHAR" && dateType) return { name, sql, dateType, hasSeveralZones: this.#zones.size > 1 };
    if (type === "VARCHAR") return { name, sql, isMostlyNumbers, sample: this.#sample };
    if (type !== "JSON") return { name, sql, scale: kinds.has("number") && this.#isExactDecimal ? this.#scale : 0 };
    if (kinds.has("list") || kinds.has("object")) return { name, sql };
    const text = `(${sql} ->> '$')`;
    const isNumbers =
      kinds.has("number") && !kinds.has("boolean") && !this.#hasFilledText && this.#numberType !== "JSON";
    if (isNumbers) return { name, sql, unmixed: `nullif(${text}, '')::${this.#numberType}` };
    return { name, sql, unmixed: text, isMostlyNumbers, sample: this.#sample };
  }
}
