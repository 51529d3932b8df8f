import Sqlite from "better-sqlite3";
import { Look } from "../../../src/planner/look/index.ts";
import { shop } from "../shop.ts";

export const SALES = "region,amount,day\nNorthmark,12.5,2026-01-31\nSouthmark,7,2026-02-01\nNorthmark,1,2026-02-02\n";
/** More than a look reads. */
export const MANY = 6000;
export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

export const plan = (...steps) => ({ steps });
export const read = (path, more = {}) => ({ id: "rows", use: "data.read", with: { path, ...more } });
export const value = (expression) => ({ id: "result", value: `\${{ ${expression} }}` });
export const query = (sql, tables = "sales.csv") => ({ id: "rows", use: "data.query", with: { sql, tables } });

export function writeDatabase(file, sql) {
  const database = new Sqlite(file);
  database.exec(sql);
  database.close();
}

/** A home with a scripted model and sales.csv. `seen` gives what a prompt would say of the files. */
export async function withFiles(...replies) {
  const box = await shop(...replies);
  box.write("sales.csv", SALES);
  async function seen(request, { behest = box.behest, room = 20_000 } = {}) {
    const look = await Look.atRequest(behest.context, behest.context.cwd, request);
    return look.describe(room, new Set()).at(-1) ?? "";
  }
  return { ...box, seen };
}
