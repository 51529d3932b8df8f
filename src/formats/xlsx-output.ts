// Writes rows as a workbook of one sheet, a part at a time. No cell is ever a formula.

import { Zip, ZipDeflate } from "fflate";
import { asRows } from "../core/rows.ts";
import { plural } from "../core/text.ts";
import { own, toText, type Value } from "../core/value.ts";
import { layoutOf, namesOf } from "../core/written.ts";
import { inBatches } from "./batches.ts";
import { refusal } from "./csv-rows.ts";
import { columnLetters, daysOf, KEPT_DIGITS } from "./xlsx-numbers.ts";

const LIMITS = { rows: 1_048_575, columns: 16_384, characters: 32_767 };
const WIDEST_COLUMN = 60;
const SHEET_NAME = /^(?!')[^[\]/\\:*?\p{Cc}]{1,31}(?<!')$/u;
/** With a fixed time, the same rows always give the same bytes. */
const PART_TIME = new Date(2000, 0, 1);

const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const LINK_TYPES = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/** Their places in `cellXfs` below. A cell of the style `text` stays text even when someone edits it. */
const STYLE = { heading: 1, date: 2, dateTime: 3, text: 4, wholeNumber: 5 };
const STYLES = `<styleSheet ${MAIN}>
<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
<fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders>
<cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf/><xf numFmtId="49" fontId="1" applyFont="1"/><xf numFmtId="164" applyNumberFormat="1"/>
<xf numFmtId="165" applyNumberFormat="1"/><xf quotePrefix="1"/><xf numFmtId="1" applyNumberFormat="1"/></cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;

function links(targets: Record<string, string>): string {
  const each = Object.entries(targets).map(
    ([type, target]) => `<Relationship Id="${type}" Type="${LINK_TYPES}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join("")}</Relationships>`;
}

const fixedParts = (sheetName: string) => ({
  "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="${CONTENT_TYPES}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="${CONTENT_TYPES}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${CONTENT_TYPES}.worksheet+xml"/>
</Types>`,
  "_rels/.rels": links({ officeDocument: "xl/workbook.xml" }),
  "xl/_rels/workbook.xml.rels": links({ worksheet: "worksheets/sheet1.xml", styles: "styles.xml" }),
  "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${LINK_TYPES}">
<sheets><sheet name="${escapeText(sheetName)}" sheetId="1" r:id="worksheet"/></sheets>
</workbook>`,
  "xl/styles.xml": STYLES,
});

/** A workbook writes what XML cannot hold as `_x0007_`, so text that looks like that has its `_` written so too. */
const NEEDS_CODE = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]|_(?=x[\da-fA-F]{4})/gu;

const escapeText = (text: string): string =>
  text
    .replace(NEEDS_CODE, (character) => `_x${character.charCodeAt(0).toString(16).padStart(4, "0")}_`)
    .replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);

const isLongInteger = (value: Value | undefined): boolean =>
  typeof value === "bigint" || (Number.isSafeInteger(value) && Math.abs(value as number) >= 10 ** KEPT_DIGITS);

const textCell = (address: string, text: string, style = 0): string =>
  `<c r="${address}" s="${style}" t="inlineStr"><is><t xml:space="preserve">${escapeText(text)}</t></is></c>`;
const numberCell = (address: string, number: number, style = 0): string =>
  `<c r="${address}" s="${style}"><v>${number}</v></c>`;

function cellOf(address: string, value: Value = null): string {
  if (value === null || value === "") return "";
  if (typeof value === "boolean") return `<c r="${address}" t="b"><v>${Number(value)}</v></c>`;
  if (typeof value === "number" && !isLongInteger(value)) {
    // In its usual format, a spreadsheet shows an article number of twelve digits as 1.23457E+11.
    return numberCell(address, value, Number.isSafeInteger(value) && Math.abs(value) >= 1e11 ? STYLE.wholeNumber : 0);
  }
  const text = toText(value);
  const days = daysOf(text);
  if (days !== undefined) return numberCell(address, days, text.includes("T") ? STYLE.dateTime : STYLE.date);
  return textCell(address, text, /^[\d=+\-@]/.test(text) ? STYLE.text : 0);
}

function checkLimit(count: number, what: keyof typeof LIMITS, where = "A sheet"): void {
  if (count <= LIMITS[what]) return;
  throw refusal(
    `${where} cannot hold more than ${LIMITS[what].toLocaleString("en")} ${what}`,
    "Write a CSV file instead.",
  );
}

/** The length of the longest text in each column. It refuses what a sheet has no room for. */
function measureColumns(values: Iterable<Value>, notify: (notice: string) => void): Map<string, number> {
  const lengths = new Map(layoutOf(values)?.names.map((name) => [name, name.length]));
  let rowCount = 0;
  let longIntegers = 0;
  for (const batch of inBatches(values)) {
    for (const row of asRows(batch)) {
      checkLimit(++rowCount, "rows");
      for (const name of namesOf(row)) {
        lengths.set(name, Math.max(lengths.get(name) ?? name.length, toText(row[name]).length));
        if (isLongInteger(row[name])) longIntegers++;
      }
    }
    checkLimit(lengths.size, "columns");
  }
  for (const [name, length] of lengths)
    checkLimit(length, "characters", `A cell of the column ${JSON.stringify(name)}`);
  if (longIntegers > 0) {
    notify(`Wrote ${plural(longIntegers, "long number")} as text, as a spreadsheet keeps only ${KEPT_DIGITS} digits.`);
  }
  return lengths;
}

function* sheetXml(values: Iterable<Value>, lengths: Map<string, number>): Generator<string> {
  const names = [...lengths.keys()];
  const letters = names.map((_, column) => columnLetters(column));
  const widths = [...lengths.values()].map(
    (length, at) =>
      `<col min="${at + 1}" max="${at + 1}" width="${Math.min(length + 3, WIDEST_COLUMN)}" customWidth="1"/>`,
  );
  const headings = names.map((name, column) => textCell(`${letters[column]}1`, name, STYLE.heading));
  yield `<worksheet ${MAIN}>${widths.length > 0 ? `<cols>${widths.join("")}</cols>` : ""}`;
  yield `<sheetData><row r="1">${headings.join("")}</row>`;
  let number = 1;
  for (const batch of inBatches(values)) {
    const rows = asRows(batch).map((row) => {
      number++;
      const cells = names.map((name, column) => cellOf(`${letters[column]}${number}`, own(row, name)));
      return `<row r="${number}">${cells.join("")}</row>`;
    });
    yield rows.join("");
  }
  yield "</sheetData></worksheet>";
}

function* zipped(parts: [path: string, xml: Iterable<string>][]): Generator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const packer = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for (const [path, xml] of parts) {
    const part = Object.assign(new ZipDeflate(path, { level: 2 }), { mtime: PART_TIME });
    packer.add(part);
    part.push(Buffer.from('<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'));
    for (const piece of xml) {
      part.push(Buffer.from(piece));
      yield* ready.splice(0);
    }
    part.push(new Uint8Array(), true);
  }
  packer.end();
  yield* ready;
}

/** The workbook's bytes. The values are gone through twice, and need never be in memory together. */
export function workbookChunks(values: Iterable<Value>, sheetName: string, notify: (notice: string) => void) {
  if (!SHEET_NAME.test(sheetName)) {
    throw refusal(
      `A sheet cannot be called ${JSON.stringify(sheetName)}`,
      "Use up to 31 characters, and none of []/\\:*?.",
    );
  }
  const fixed = Object.entries(fixedParts(sheetName)).map(([path, xml]): [string, string[]] => [path, [xml]]);
  return zipped([...fixed, ["xl/worksheets/sheet1.xml", sheetXml(values, measureColumns(values, notify))]]);
}
