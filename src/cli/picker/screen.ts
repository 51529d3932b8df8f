import stringWidth from "fast-string-width";
import { showType } from "../../expression/types.ts";
import { isRequired } from "../../plan/inputs.ts";
import { toCapability } from "../../sources/cli/capability.ts";
import { color, oneLine } from "../views/text.ts";
import type { Picker, PickerRow } from "./picker.ts";

export interface Size {
  columns: number;
  rows: number;
}

const MARKS = { all: "[x]", some: "[-]", none: "[ ]" };
const HINTS = {
  browse: [
    "↑↓ move  →← open, close  space toggle  a all  i inspect  / filter",
    "s save to behest  w write a file  p print  c copy  q quit",
  ],
  filter: ["Type to filter the commands loaded so far", "enter keep  esc clear"],
  inspect: ["↑↓ scroll", "any other key goes back"],
};

function fit(text: string, columns: number): string {
  const chars = [...oneLine(text)].slice(0, columns + 1);
  if (stringWidth(chars.join("")) <= columns) return chars.join("");
  while (chars.length && stringWidth(chars.join("")) >= columns) chars.pop();
  return `${chars.join("")}…`;
}

/** A dot marks a command that has not been read yet, and so may turn out to be a group. */
function arrowOf({ loading, children, open, page }: PickerRow): string {
  if (loading) return "…";
  if (children?.length) return open ? "▾" : "▸";
  return page ? " " : "·";
}

function label(picker: Picker, row: PickerRow, program: string): string {
  const indent = picker.filter ? "" : "  ".repeat(Math.max(0, row.path.length - 1));
  const name = (picker.filter ? row.path.join(" ") : row.path.at(-1)) || program;
  return `${indent}${arrowOf(row)} ${MARKS[picker.mark(row)]} ${name}`;
}

function commandLines(picker: Picker, program: string, { columns, rows: height }: Size): string[] {
  const { rows, cursor } = picker;
  const top = Math.max(0, Math.min(cursor - Math.floor(height / 2), rows.length - height));
  const width = Math.max(0, ...rows.map((row) => label(picker, row, program).length));
  if (!rows.length) return [color.dim("No loaded command fits.")];
  return rows.slice(top, top + height).map((row, at) => {
    const line = fit(
      `${top + at === cursor ? ">" : " "} ${label(picker, row, program).padEnd(width)}  ${row.description}`,
      columns,
    );
    if (top + at === cursor) return color.inverse(line);
    return picker.mark(row) === "none" ? line : color.green(line);
  });
}

function parameterLines(picker: Picker, program: string, { columns, rows }: Size): string[] {
  const { path = [], page } = picker.current ?? {};
  if (!page) return [];
  const { description, inputs = {} } = toCapability([program, ...path], page);
  const width = Math.max(0, ...Object.keys(inputs).map(({ length }) => length));
  const parameters = Object.entries(inputs).map(([name, input]) => {
    const type = showType(input) + (isRequired(input) ? ", required" : "");
    return `  ${name.padEnd(width)}  ${type.padEnd(10)}  ${input.description ?? ""}`;
  });
  const lines = [
    `${[program, ...path].join(" ")}: ${description}`,
    "",
    ...(parameters.length ? parameters : ["  It takes nothing."]),
  ];
  picker.scroll = Math.min(picker.scroll, Math.max(0, lines.length - rows));
  return lines.slice(picker.scroll, picker.scroll + rows).map((line) => fit(line, columns));
}

/** The whole screen, as one line for each row of the terminal. */
export function draw(picker: Picker, program: string, { columns, rows }: Size): string[] {
  const body = { columns, rows: Math.max(1, rows - 5) };
  const lines = (picker.mode === "inspect" ? parameterLines : commandLines)(picker, program, body);
  const filter = picker.filter || picker.mode === "filter" ? `/${picker.filter}` : "";
  return [
    color.bold(fit(`${program}: ${picker.chosen.size} chosen`, columns)),
    fit(filter, columns),
    ...Array.from({ length: body.rows }, (_, at) => lines[at] ?? ""),
    color.yellow(fit(picker.message, columns)),
    ...HINTS[picker.mode].map((hint) => color.dim(fit(hint, columns))),
  ];
}
