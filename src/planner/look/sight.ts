// What a look finds. Only `columns` and `shape` are fit for a prompt. The values beside them are for samples and checks.

import type { Schema } from "../../core/schema.ts";
import type { Value } from "../../core/value.ts";

export interface Column {
  /** Left out if it looks like data. */
  name?: string;
  type: string;
  /** More about its type, such as how its dates are written. */
  detail?: string;
}

/** The data of a file, of one sheet, or of one table in a database. */
export interface Dataset {
  /** Of the sheet or the table. */
  name?: string;
  isHidden?: boolean;
  /** As `data.read` gives it, or the start of that. */
  value: Value;
  /** All of it was read. If not, a later part may have other types. */
  isWhole: boolean;
  shape: Schema;
  /** A table names all its columns at its start, so these are complete however little was read. */
  columns?: Column[];
  /** The types of its columns are DuckDB's own. */
  hasSqlTypes?: boolean;
  /** What a plan must know in order to read it. It holds no values. */
  note?: string;
}

export interface FileSight {
  /** As a plan would write it. */
  path: string;
  /** A format of `data.query`, or else "text", "binary" or "empty". */
  format: string;
  datasets: Dataset[];
  /** Its start, if it is text. */
  text?: string;
  note?: string;
}

export interface Listing {
  /** Those of folders end in a slash. */
  names: string[];
  isWhole: boolean;
}

/** What there is to see of one file, folder or glob. */
export interface Sight {
  target: string;
  listing?: Listing;
  files: FileSight[];
  /** Why there is nothing to see. */
  obstacle?: string;
}

/** The inputs of `data.read` that change a file's shape. */
export interface ReadSettings {
  element?: string;
  separator?: string;
  decimal?: "." | ",";
  header_row?: number;
  skip_rows?: number[];
  keep_rows?: number[];
}

/** Whether a table has a column whose name is not shown. */
export const hidesColumns = ({ columns = [] }: Dataset): boolean => columns.some(({ name }) => name === undefined);

/** Whether no later part of the file can have a field that its shape lacks. */
export const hasAllNames = ({ columns, isWhole }: Dataset): boolean => isWhole || columns !== undefined;
