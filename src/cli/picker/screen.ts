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

function label(picker: Picker, row: PickerRow, program: string): string {
  const arrow = row.loading ? "…" : row.children?.length ? (row.open ? "▾" : "▸") : row.page ? " " : "·";
  const indent = picker.filter ? "" : "  ".repeat(Math.max(0, row.path.length - 1));
  const name = (picker.filter ? row.path.join(" ") : row.path.at(-1)) || program;
  return `${indent}${arrow} ${MARKS[picker.mark(row)]} ${name}`;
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
    return top + at === cursor ? color.inverse(line) : picker.mark(row) === "none" ? line : color.green(line);
  });
}

function parameterLines(picker: Picker, program: string, { columns, rows }: Size): string[] {
  const { path = [], page } = picker.current ?? {};
  if (!page) return [];
  const { description, inputs = {} } = toCapability([program, ...path], page);
  const width = Math.max(0, ...Object.keys(inputs).map(({ length }) => length));
  const parameters = Object.entries(inputs).map(
    ([name, input]) =>
      `  ${name.padEnd(width)}  ${`${showType(input)}${isRequired(input) ? ", required" : ""}`.padEnd(10)}  ${input.description ?? ""}`,
  );
  const lines = [
    `${[program, ...path].join(" ")}: ${description}`,
    "",
    ...(parameters.length ? parameters : ["  It takes nothing."]),
  ];
  picker.scroll = Math.min(picker.scroll, Math.max(0, lines.length - rows));
  return lines.slice(picker.scroll, picker.scroll + rows).map((line) => fit(line, columns));
}

/** The whole screen, a line for each of the terminal's. */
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
