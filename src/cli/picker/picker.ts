// The full-screen list in which a person chooses which of a program's commands to import. This file has its state,
// screen.ts draws it, and terminal.ts connects it to the keyboard.

import { messageOf } from "../../core/errors.ts";
import { matchesWildcard } from "../../core/wildcard.ts";
import { toPattern } from "../../sources/cli/crawl.ts";
import type { HelpPage } from "../../sources/cli/page.ts";

export interface PickerKey {
  name?: string;
  sequence?: string;
  ctrl?: boolean;
}

export interface PickerRow {
  path: string[];
  description: string;
  /** Known once the row was opened or inspected. */
  page?: HelpPage;
  children?: PickerRow[];
  open?: boolean;
  loading?: boolean;
}

export type PickerChoice = "save" | "write" | "print" | "copy" | "quit";

const EXPORTS: Record<string, PickerChoice> = { s: "save", w: "write", p: "print", c: "copy" };
const PAGE_ROWS = 10;
/** How many rows each key moves the cursor. The letters move it only while no filter is being typed. */
const KEY_MOVES: Record<string, number> = {
  up: -1,
  down: 1,
  pageup: -PAGE_ROWS,
  pagedown: PAGE_ROWS,
  home: -Infinity,
  end: Infinity,
};
const LETTER_MOVES: Record<string, number> = { k: -1, j: 1 };

const keyOf = (row: PickerRow): string => row.path.join(" ");
const isWithin = (key: string, group: string): boolean => `${key} `.startsWith(`${group} `);

/** The picker's state and what each key does to it. It neither draws nor reads the terminal. */
export class Picker {
  /** Chosen commands, each with all that is below it, whether or not that was ever loaded. */
  readonly chosen = new Set<string>();
  readonly root: PickerRow = { path: [], description: "", open: true };
  cursor = 0;
  filter = "";
  mode: "browse" | "filter" | "inspect" = "browse";
  /** The first line shown while inspecting. */
  scroll = 0;
  message = "";
  readonly #read: (path: string[]) => Promise<HelpPage>;

  constructor(read: (path: string[]) => Promise<HelpPage>) {
    this.#read = read;
  }

  /** Loads the top level, and marks what was included before. */
  async start(include: string[] = []): Promise<void> {
    await this.#load(this.root);
    for (const [first = "", ...rest] of include.map(toPattern))
      for (const row of this.root.children ?? [])
        if (matchesWildcard(first, keyOf(row))) this.chosen.add([...row.path, ...rest].join(" "));
  }

  /** The rows on show: those of open groups or, under a filter, every loaded one that fits. */
  get rows(): PickerRow[] {
    const words = this.filter.toLowerCase().split(" ").filter(Boolean);
    const below = (row: PickerRow): PickerRow[] =>
      row.open || words.length ? (row.children ?? []).flatMap((child) => [child, ...below(child)]) : [];
    return below(this.root).filter((row) =>
      words.every((word) => `${keyOf(row)} ${row.description}`.toLowerCase().includes(word)),
    );
  }

  get current(): PickerRow | undefined {
    return this.rows[this.cursor];
  }

  mark(row: PickerRow): "all" | "some" | "none" {
    const chosen = [...this.chosen];
    if (chosen.some((group) => isWithin(keyOf(row), group))) return "all";
    return chosen.some((key) => isWithin(key, keyOf(row))) ? "some" : "none";
  }

  async #load(row: PickerRow): Promise<void> {
    if (row.page) return;
    row.loading = true;
    try {
      row.page = await this.#read(row.path);
      row.children = row.page.subcommands.map(({ name, description }) => ({ path: [...row.path, name], description }));
      // A program with no subcommands is its own only row.
      if (row === this.root && !row.children.length)
        row.children = [{ path: [], description: row.page.description, page: row.page }];
    } catch (error) {
      this.message = messageOf(error);
    }
    row.loading = false;
  }

  /** Acts on a key. It gives the person's choice if the key closes the picker. */
  async press(key: PickerKey): Promise<PickerChoice | undefined> {
    this.message = "";
    if (key.ctrl && key.name === "c") return "quit";
    const letterMove = this.mode === "filter" ? undefined : LETTER_MOVES[key.sequence ?? ""];
    const move = KEY_MOVES[key.name ?? ""] ?? letterMove;
    if (move && this.mode === "inspect") this.scroll = Math.max(0, this.scroll + move);
    else if (move) this.cursor += move;
    else if (this.mode === "inspect") this.mode = "browse";
    else if (this.mode === "filter") this.#editFilter(key);
    else if (key.sequence === "q" || (key.name === "escape" && !this.filter)) return "quit";
    else if (EXPORTS[key.sequence ?? ""]) {
      if (this.chosen.size) return EXPORTS[key.sequence ?? ""];
      this.message = "Nothing is chosen yet: press space on a command, or a for all.";
    } else await this.#browse(key);
    this.cursor = Math.max(0, Math.min(this.cursor, this.rows.length - 1));
    return undefined;
  }

  #editFilter({ name, sequence = "" }: PickerKey): void {
    if (name === "return" || name === "escape") this.mode = "browse";
    if (name === "return") return;
    if (name === "escape") this.filter = "";
    else if (name === "backspace") this.filter = this.filter.slice(0, -1);
    else if (/^\P{C}+$/u.test(sequence)) this.filter += sequence;
    this.cursor = 0;
  }

  async #browse({ name, sequence }: PickerKey): Promise<void> {
    const row = this.current;
    if (sequence === "/") this.mode = "filter";
    else if (name === "escape") {
      this.filter = "";
      for (const group of row ? this.#ancestry(row).slice(0, -1) : []) group.open = true;
      this.cursor = row ? this.rows.indexOf(row) : 0;
    } else if (sequence === "a") {
      const on = this.rows.some((each) => this.mark(each) !== "all");
      for (const each of this.rows) this.#choose(each, on);
    } else if (!row) return;
    else if (name === "space") this.#choose(row, this.mark(row) !== "all");
    else if (name === "left" || name === "h") {
      const group = row.open ? row : this.#ancestry(row).at(-2);
      if (!group || this.filter) return;
      group.open = false;
      this.cursor = this.rows.indexOf(group);
    } else if (["right", "l", "return", "i"].includes(name ?? "")) {
      await this.#load(row);
      if (name !== "i" && row.children?.length) {
        row.open = name !== "return" || !row.open || Boolean(this.filter);
        // The filter found the group, and would hide most of what is in it.
        if (this.filter) await this.#browse({ name: "escape" });
      } else if (row.page) {
        this.mode = "inspect";
        this.scroll = 0;
      }
    }
  }

  /** The groups that lead to a row, and the row. */
  #ancestry({ path }: PickerRow): PickerRow[] {
    let row: PickerRow | undefined = this.root;
    return path.flatMap((name) => {
      row = row?.children?.find((child) => child.path.at(-1) === name);
      return row ?? [];
    });
  }

  #choose(row: PickerRow, on: boolean): void {
    if (on && this.mark(row) === "all") return;
    // To leave one command out of a chosen group, choose the others one by one.
    const groupsToSplit = on ? [] : this.#ancestry(row).slice(0, -1);
    for (const group of groupsToSplit) {
      const wasChosen = this.chosen.delete(keyOf(group));
      if (!wasChosen) continue;
      for (const child of group.children ?? []) this.chosen.add(keyOf(child));
    }
    for (const key of this.chosen) if (isWithin(key, keyOf(row))) this.chosen.delete(key);
    if (on) this.chosen.add(keyOf(row));
  }
}
