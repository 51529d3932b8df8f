// Each query has a private folder in the home, for the tables that are prepared for it and for what DuckDB spills.

import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../home/home.ts";
import type { CallWith } from "../builtin.ts";

export class Scratch {
  readonly folder: string;
  /** The user's name for each file that has a link here. */
  readonly links = new Map<string, string>();
  #files = 0;

  constructor(folder: string) {
    this.folder = folder;
  }

  newFile(): string {
    return join(this.folder, `${++this.#files}.table`);
  }
}

export type QueryCall = CallWith & { scratch: Scratch };

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

const remove = (folder: string) => rmSync(folder, { recursive: true, force: true });

export async function withScratch<T>(home: Home, work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const parent = home.file("queries");
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  // A folder's name starts with its process's id, so that one which a killed process left can be told.
  for (const name of readdirSync(parent)) if (!isRunning(Number.parseInt(name, 10))) remove(join(parent, name));
  const folder = mkdtempSync(join(parent, `${process.pid}-`));
  try {
    return await work(new Scratch(folder));
  } finally {
    remove(folder);
  }
}
