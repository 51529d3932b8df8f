// A table as DuckDB is given it: pieces of SQL that read files in the query's scratch folder.

import { symlinkSync } from "node:fs";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import { realPath } from "../../home/paths.ts";
import type { Scratch } from "./scratch.ts";

export type DateType = "DATE" | "TIMESTAMP" | "TIMESTAMPTZ";

export interface Column {
  name: string;
  /** An expression that gives the value as `data.read` does. */
  sql: string;
  /** For a column that mixes types: an expression of one type, for a query that compares it or calculates with it. */
  unmixed?: string;
  /** For text that holds only ISO dates or times. */
  dateType?: DateType;
  /** For text that is mostly numbers, whose order as text would mislead. */
  isMostlyNumbers?: boolean;
  /** For ISO times that are not all in one zone, whose order as text is not that of their moments. */
  hasSeveralZones?: boolean;
  /** For other text: the start of its first filled cells. */
  sample?: string[];
  /** For exact decimals: the digits after the point. */
  scale?: number;
}

/** Some of a table's rows. A glob can give several parts. */
export interface Part {
  /** What follows FROM. */
  from: string;
  /** Left out if the file declares its own. */
  columns?: Column[];
  /** A column that holds the same text in every row. */
  constant?: { name: string; text: string };
  /** The user's file, if DuckDB reads it where it is. */
  file?: string;
}

export interface TableName {
  /** For `shop.orders`, where `shop` is a SQLite file or a workbook. */
  schema?: string;
  name: string;
}

export interface Table extends TableName {
  parts: Part[];
}

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;
/** A name as a person would write it in a query. */
export const spell = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? name : quoteName(name));
export const quoteText = (text: string): string => `'${text.replaceAll("'", "''")}'`;
export const sameName = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

export function checkFileColumn({ name, text: file }: NonNullable<Part["constant"]>, columns: string[]): void {
  if (!columns.some((column) => sameName(column, name))) return;
  throw new CallFailure(`${file} has a column \`${name}\` of its own.`, {
    suggestion: "Choose another `file_column`.",
  });
}

/** Gives each column a name of its own, as `name` and `name_2`. SQL needs them to differ in more than their case. */
export function distinctNames(wanted: string[]): string[] {
  const written = new Set(wanted.map((name) => name.toLowerCase()));
  const taken = new Set<string>();
  return wanted.map((original, index) => {
    const stem = original || `column_${index + 1}`;
    const isFree = (name: string) =>
      !taken.has(name.toLowerCase()) && (name === original || !written.has(name.toLowerCase()));
    let name = stem;
    for (let count = 2; !isFree(name); count++) name = `${stem}_${count}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** DuckDB takes every path for a glob, so it is given a link whose name is plain. */
export function linkTo(scratch: Scratch, path: string): { link: string; file: string } {
  const link = scratch.newFile();
  const file = realPath(path);
  symlinkSync(osPath(file), link);
  scratch.links.set(link, path);
  return { link, file };
}
