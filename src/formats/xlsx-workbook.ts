// What a workbook says of itself: which sheets it has, and the texts and number formats that their cells refer to.

import { posix } from "node:path";
import { getFormatFromId } from "numfmt";
import { checkMemory } from "./memory.ts";
import { type Attributes, notAWorkbook, Parts } from "./xlsx-parts.ts";

const BYTES_BESIDE_TEXT = 40;

export interface SheetEntry {
  name: string;
  isHidden: boolean;
  /** The part with its cells. A sheet that is only a chart has none. */
  part?: string;
}

export interface Workbook {
  parts: Parts;
  sheets: SheetEntry[];
  /** Workbooks from old Macs count their days from 1904, and not from 1900. */
  countsFrom1904: boolean;
  /** It asks to be calculated when it is opened, as one does that a script has written. */
  isUncalculated: boolean;
  textsPart?: string;
  stylesPart?: string;
}

export const isSet = (attribute: string | undefined): boolean => attribute === "1" || attribute === "true";

/** The parts that a part links to. */
async function linksOf(parts: Parts, part: string) {
  const folder = posix.dirname(part);
  const links: { id?: string; type: string; part: string }[] = [];
  await parts.read(posix.join(folder, "_rels", `${posix.basename(part)}.rels`), {
    open(name, { Id: id, Type = "", Target = "" }) {
      const target = posix.resolve("/", folder, Target).slice(1);
      if (name === "Relationship") links.push({ id, type: posix.basename(Type), part: target });
    },
  });
  return links;
}

const linkIdOf = (attributes: Attributes) => Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1];

export async function openWorkbook(bytes: Buffer): Promise<Workbook> {
  const parts = await Parts.open(bytes);
  const mainPart = (await linksOf(parts, "")).find(({ type }) => type === "officeDocument")?.part;
  if (!mainPart?.endsWith(".xml")) throw notAWorkbook();
  const links = await linksOf(parts, mainPart);
  const sheetParts = new Map(links.filter(({ type }) => type === "worksheet").map(({ id, part }) => [id, part]));
  const workbook: Workbook = {
    parts,
    sheets: [],
    countsFrom1904: false,
    isUncalculated: false,
    textsPart: links.find(({ type }) => type === "sharedStrings")?.part,
    stylesPart: links.find(({ type }) => type === "styles")?.part,
  };
  await parts.read(mainPart, {
    open(element, attributes) {
      const { name = "", state = "visible", date1904, fullCalcOnLoad } = attributes;
      workbook.countsFrom1904 ||= element === "workbookPr" && isSet(date1904);
      workbook.isUncalculated ||= element === "calcPr" && isSet(fullCalcOnLoad);
      if (element !== "sheet") return;
      workbook.sheets.push({ name, isHidden: state !== "visible", part: sheetParts.get(linkIdOf(attributes)) });
    },
  });
  if (workbook.sheets.length === 0) throw notAWorkbook();
  return workbook;
}

/** A character that XML cannot hold is written as `_x000D_`. */
export const unescapeText = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/** Joins the runs of a text that has several fonts, and leaves out the pronunciation that Japanese Excel adds. */
export class RichText {
  #text = "";
  #lastRun = "";

  close(name: string, text: string): void {
    if (name === "rPh") this.#lastRun = "";
    if (name !== "t") return;
    this.#text += this.#lastRun;
    this.#lastRun = text;
  }

  take(): string {
    const text = this.#text + this.#lastRun;
    this.#text = this.#lastRun = "";
    // A slice of the XML would keep all of that XML in memory, and a copy does not.
    return unescapeText(text.length > 12 ? Buffer.from(text).toString() : text);
  }
}

/** Most programs store each text once, and its number in the cells. */
export async function readSharedTexts(
  { parts, textsPart }: Workbook,
  most = Number.POSITIVE_INFINITY,
): Promise<string[]> {
  const texts: string[] = [];
  if (!textsPart) return texts;
  const richText = new RichText();
  let bytes = 0;
  await parts.read(textsPart, {
    close(name, text) {
      if (name !== "si") return richText.close(name, text);
      const whole = richText.take();
      texts.push(whole);
      bytes += whole.length + BYTES_BESIDE_TEXT;
      checkMemory(bytes, "texts");
    },
    isDone: () => texts.length >= most,
  });
  return texts;
}

/** The number format of each style, such as `yyyy-mm-dd`. Only that tells a date from a number. */
export async function readNumberFormats({ parts, stylesPart }: Workbook): Promise<string[]> {
  if (!stylesPart) return [];
  const ownFormats = new Map<number, string>();
  const formatIds: number[] = [];
  let list = "";
  await parts.read(stylesPart, {
    open(name, { numFmtId = "0", formatCode = "" }) {
      if (name === "numFmts" || name === "cellXfs") list = name;
      if (list === "numFmts" && name === "numFmt") ownFormats.set(Number(numFmtId), formatCode);
      if (list === "cellXfs" && name === "xf") formatIds.push(Number(numFmtId));
    },
    close(name) {
      if (name === list) list = "";
    },
  });
  return formatIds.map((id) => ownFormats.get(id) ?? getFormatFromId(id));
}
