// The menu of a review. Unlike the prompt library's, its cursor stops at both ends, so that no single slip of the
// finger goes from Cancel round to Run.

import { on } from "node:events";
import { emitKeypressEvents, type Key } from "node:readline";
import { color } from "./views/text.ts";

export interface MenuChoice<Value extends string = string> {
  value: Value;
  label: string;
  hint?: string;
}

const HIDE_CURSOR = "\x1b[?25l";
const SHOW_CURSOR = "\x1b[?25h";

function cursorAfter({ name }: Key, cursor: number, choices: MenuChoice[]): number {
  if (name === "up" || name === "k") return Math.max(0, cursor - 1);
  if (name === "down" || name === "j") return Math.min(choices.length - 1, cursor + 1);
  // The answers to a yes-or-no question only move the cursor, and Enter still has to follow.
  const named = name === "y" ? "run" : name === "n" ? "cancel" : undefined;
  const at = choices.findIndex(({ value }) => value === named);
  return at < 0 ? cursor : at;
}

const backsOut = ({ name, ctrl }: Key): boolean =>
  name === "escape" || (ctrl === true && (name === "c" || name === "d"));

function showChoice({ label, hint }: MenuChoice, isChosen: boolean): string {
  if (!isChosen) return color.dim(`  ○ ${label}`);
  return `  ${color.green("●")} ${label}${hint ? color.dim(`  ${hint}`) : ""}`;
}

/** Asks on stderr. Escape, Ctrl-C, the end of the input and `signal` all give "cancel", which `exit` words. */
export async function choose<Value extends string>(
  choices: MenuChoice<Value>[],
  initial: Value | "cancel",
  signal: AbortSignal,
  exit: Omit<MenuChoice, "value"> = { label: "Cancel" },
): Promise<Value | "cancel"> {
  if (signal.aborted) return "cancel";
  const { stdin, stderr } = process;
  const menu = [...choices, { value: "cancel" as const, ...exit }];
  let cursor = menu.findIndex(({ value }) => value === initial);
  let chosen: MenuChoice<Value | "cancel"> | undefined;
  const question = color.bold("What now?");
  const erase = `\x1b[${menu.length + 1}F\x1b[J`;
  // With wrapping off, each choice takes one row, so `erase` knows how far up to go.
  const frame = () =>
    `\x1b[?7l${question}\n${menu.map((choice, at) => `${showChoice(choice, at === cursor)}\n`).join("")}\x1b[?7h`;

  emitKeypressEvents(stdin);
  stdin.setRawMode(true);
  stderr.write(HIDE_CURSOR + frame());
  try {
    for await (const [, key] of on(stdin.resume(), "keypress", { close: ["end"], signal })) {
      if (key.name === "return" || key.name === "enter") chosen = menu[cursor];
      if (chosen || backsOut(key)) break;
      cursor = cursorAfter(key, cursor, menu);
      stderr.write(erase + frame());
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stderr.write(`${erase}${question} ${chosen?.label ?? exit.label}\n\n${SHOW_CURSOR}`);
    // A terminal that has hung up cannot be reset, and says so with an event.
    stdin
      .once("error", () => {})
      .setRawMode(false)
      .pause();
  }
  return chosen?.value ?? "cancel";
}
