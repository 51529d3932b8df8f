// Writes the tasks' records as files. None of it uses behest's own writers, which are under test.
import Database from "better-sqlite3";
import { strToU8, zipSync } from "fflate";

/** Gives whole numbers from `least` to `most`, the same ones on every run. */
export function seededNumbers(seed) {
  let state = seed;
  return (least, most) => {
    state = (state * 48_271) % 2_147_483_647;
    return least + (state % (most - least + 1));
  };
}

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

export const lines = (texts, end = "\n") => texts.map((text) => text + end).join("");

export function delimited(rows, separator = ",", end = "\n") {
  const quoted = (cell) => (String(cell).includes(separator) ? `"${cell}"` : cell);
  return lines(
    rows.map((row) => row.map(quoted).join(separator)),
    end,
  );
}

export const jsonLines = (values) => lines(values.map((value) => JSON.stringify(value)));

/** Each key is a table's name and columns, as in `CREATE TABLE`, and each value is its rows. */
export function sqlite(tables) {
  const database = new Database(":memory:");
  for (const [declaration, rows] of Object.entries(tables)) {
    database.exec(`CREATE TABLE ${declaration}`);
    const [name] = declaration.split(" ");
    for (const row of rows) database.prepare(`INSERT INTO ${name} VALUES (${row.map(() => "?")})`).run(row);
  }
  const bytes = database.serialize();
  database.close();
  return bytes;
}

const SCHEMAS = "http://schemas.openxmlformats.org";
const SPREADSHEET = `${SCHEMAS}/spreadsheetml/2006/main`;
const RELATION = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

function worksheet(rows) {
  const cell = (value, place) =>
    typeof value === "number"
      ? `<c r="${place}"><v>${value}</v></c>`
      : `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const cellsOf = (row, number) => row.map((value, column) => cell(value, "ABCDEFGH"[column] + number)).join("");
  const written = rows.map((row, at) => `<row r="${at + 1}">${cellsOf(row, at + 1)}</row>`);
  return `<worksheet xmlns="${SPREADSHEET}"><sheetData>${written.join("")}</sheetData></worksheet>`;
}

function relationships(type, targets) {
  const links = targets.map(
    (target, at) => `<Relationship Id="r${at}" Type="${RELATION}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${links.join("")}</Relationships>`;
}

/** An .xlsx file, from each sheet's name and rows. */
export function workbook(sheets) {
  const names = Object.keys(sheets);
  const paths = names.map((_, at) => `worksheets/sheet${at + 1}.xml`);
  const list = names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join("");
  const types = [
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    `<Override PartName="/xl/workbook.xml" ContentType="${CONTENT_TYPE}.sheet.main+xml"/>`,
    ...paths.map((path) => `<Override PartName="/xl/${path}" ContentType="${CONTENT_TYPE}.worksheet+xml"/>`),
  ];
  const parts = [
    ["[Content_Types].xml", `<Types xmlns="${SCHEMAS}/package/2006/content-types">${types.join("")}</Types>`],
    ["_rels/.rels", relationships("officeDocument", ["xl/workbook.xml"])],
    ["xl/workbook.xml", `<workbook xmlns="${SPREADSHEET}" xmlns:r="${RELATION}"><sheets>${list}</sheets></workbook>`],
    ["xl/_rels/workbook.xml.rels", relationships("worksheet", paths)],
    ...names.map((name, at) => [`xl/${paths[at]}`, worksheet(sheets[name])]),
  ];
  return zipSync(Object.fromEntries(parts.map(([path, xml]) => [path, strToU8(xml)])));
}
